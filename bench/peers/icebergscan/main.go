// Command icebergscan times iceberg-go's scan of a local table, as `parqvec bench --json` does parqvec's.
//
//	icebergscan -snapshot ID [-seconds S] METADATA_FILE
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"syscall"
	"time"

	iceio "github.com/apache/iceberg-go/io"
	"github.com/apache/iceberg-go/table"
)

func main() {
	snapshot := flag.Int64("snapshot", 0, "the id of the snapshot to read")
	seconds := flag.Float64("seconds", 1, "repeat the scan for this long, and at least twice")
	flag.Parse()
	best, numRows := time.Duration(math.MaxInt64), int64(0)
	for start, runs := time.Now(), 0; runs < 2 || time.Since(start).Seconds() < *seconds; runs++ {
		before := cpuTime()
		var err error
		if numRows, err = scan(context.Background(), flag.Arg(0), *snapshot); err != nil {
			log.Fatal(err)
		}
		best = min(best, cpuTime()-before)
	}
	fmt.Printf(`{"rows":%d,"cpu_ms":%.3f}`+"\n", numRows, best.Seconds()*1e3)
}

func scan(ctx context.Context, metadataFile string, snapshot int64) (numRows int64, err error) {
	local := func(context.Context) (iceio.IO, error) { return iceio.LocalFS{}, nil }
	t, err := table.NewFromLocation(ctx, []string{"bench"}, metadataFile, local, nil)
	if err != nil {
		return 0, err
	}
	_, batches, err := t.Scan(table.WithSnapshotID(snapshot)).ToArrowRecords(ctx)
	if err != nil {
		return 0, err
	}
	for batch, err := range batches {
		if err != nil {
			return 0, err
		}
		numRows += batch.NumRows()
		batch.Release()
	}
	return numRows, nil
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		log.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
