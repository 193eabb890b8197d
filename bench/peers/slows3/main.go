// Command slows3 serves a folder on loopback as the S3 bucket "bench", and delays each request. It prints its URL.
// It checks no signature, and lists a directory in one page, without its subdirectories.
package main

import (
	"encoding/xml"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"net"
	"net/http"
	"os"
	"path"
	"strings"
	"time"
)

const etag = `"1"` // the files never change

type listing struct {
	XMLName     xml.Name `xml:"ListBucketResult"`
	IsTruncated bool
	Contents    []object
}

type object struct {
	Key, ETag    string
	Size         int64
	LastModified time.Time
}

func list(files fs.FS, prefix string) (found listing) {
	dir, _ := path.Split(prefix)
	entries, _ := fs.ReadDir(files, path.Clean(dir)) // a bucket has no objects under an unknown prefix
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && !info.IsDir() && strings.HasPrefix(dir+info.Name(), prefix) {
			found.Contents = append(found.Contents, object{dir + info.Name(), etag, info.Size(), info.ModTime().UTC()})
		}
	}
	return found
}

func main() {
	delay := flag.Duration("delay", 30*time.Millisecond, "the wait before each answer")
	flag.Parse()
	files := os.DirFS(flag.Arg(0))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("http://%s\n", listener.Addr())
	log.Fatal(http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(*delay)
		key := strings.TrimPrefix(r.URL.Path, "/bench/")
		if r.URL.Query().Has("list-type") {
			_ = xml.NewEncoder(w).Encode(list(files, r.URL.Query().Get("prefix"))) // the client may be gone
		} else if info, err := fs.Stat(files, key); err != nil || info.IsDir() {
			http.NotFound(w, r)
		} else {
			w.Header().Set("ETag", etag)
			http.ServeFileFS(w, r, files, key)
		}
	})))
}
