package storage_test

import (
	"context"
	"fmt"
	"log"
	"testing/fstest"

	"github.com/parqvec/parqvec/scanexec/storage"
)

func ExampleFromFS() {
	fsys := storage.FromFS(fstest.MapFS{"sales/city=New York/part-0.parquet": {}})
	entries, err := fsys.List(context.Background(), "sales")
	if err != nil {
		log.Fatal(err)
	}
	for _, entry := range entries {
		fmt.Println(fsys.URI("sales/"+entry.Name), entry.IsDir)
	}
	// Output: fs:/sales/city=New%20York true
}
