package variant_test

import (
	"context"
	"fmt"

	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/variant"
)

func Example() {
	f, err := reader.Open("../testdata/duckdb_variants.parquet")
	if err != nil {
		panic(err)
	}
	defer f.Close()

	path, err := variant.ParsePath("$.items[1].count")
	if err != nil {
		panic(err)
	}
	var total int64
	for batch, err := range f.Batches(context.Background(), reader.Options{Columns: []string{"event"}}) {
		if err != nil {
			panic(err)
		}
		events, err := batch.Column(0).Variants()
		if err != nil {
			panic(err)
		}
		for i := range events.Len() {
			part, _ := events.At(i).Get(path) // a null, where the path leads nowhere
			if count, ok := part.Int(); ok {
				total += count
			}
		}
	}
	fmt.Println(total)
	// Output: 8850
}
