// Command duckdb2 runs SQL in DuckDB 2 and times it:
//
//	duckdb2 [-threads N] [-seconds S] [-count QUERY] STATEMENT...
//
// It runs each statement once, and the last again for that many seconds. It
// prints the best times of the last as JSON, with the number that QUERY gives.
//
// It is a module of its own because it needs cgo and a large prebuilt library.
package main

import (
	"database/sql"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"syscall"
	"time"

	_ "github.com/duckdb/duckdb-go/v2"
)

type result struct {
	CPU   float64 `json:"cpu_ms"`
	Wall  float64 `json:"wall_ms"`
	RSS   float64 `json:"rss_mb"`
	Count int64   `json:"count"`
}

func main() {
	log.SetFlags(0)
	threads := flag.Int("threads", 1, "DuckDB's threads")
	seconds := flag.Float64("seconds", 0, "time to repeat the last statement for")
	count := flag.String("count", "SELECT 0", "a query for one number, run outside the timing")
	flag.Parse()
	if flag.NArg() == 0 {
		log.Fatal("no statement")
	}
	db, err := sql.Open("duckdb", fmt.Sprintf("?autoinstall_known_extensions=false&autoload_known_extensions=false"+
		"&enable_external_file_cache=false&threads=%d", *threads))
	check(err)
	db.SetMaxOpenConns(1)
	last := flag.NArg() - 1
	for _, statement := range flag.Args()[:last] {
		execute(db, statement)
	}
	var rows int64
	check(db.QueryRow(*count).Scan(&rows))
	best := measure(db, flag.Arg(last), *seconds)
	best.Count = rows
	check(json.NewEncoder(os.Stdout).Encode(best))
}

// measure runs the statement for that many seconds, and at least once.
func measure(db *sql.DB, statement string, seconds float64) result {
	best := result{CPU: math.Inf(1), Wall: math.Inf(1)}
	began := time.Now()
	for {
		cpu, wall := cpuMillis(), time.Now()
		execute(db, statement)
		best.CPU = min(best.CPU, cpuMillis()-cpu)
		best.Wall = min(best.Wall, time.Since(wall).Seconds()*1e3)
		if time.Since(began).Seconds() >= seconds {
			best.RSS = float64(usage().Maxrss) * 1024 / 1e6
			return best
		}
	}
}

func execute(db *sql.DB, statement string) {
	_, err := db.Exec(statement)
	check(err)
}

func usage() (self syscall.Rusage) {
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &self))
	return self
}

func cpuMillis() float64 {
	self := usage()
	return float64(self.Utime.Nano()+self.Stime.Nano()) / 1e6
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
