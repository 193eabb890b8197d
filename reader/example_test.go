package reader_test

import (
	"context"
	"fmt"
	"log"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

func openOrders() *reader.File {
	f, err := reader.Open("../testdata/orders.parquet")
	if err != nil {
		log.Fatal(err)
	}
	return f
}

func Example_sumAColumn() {
	f := openOrders()
	defer f.Close()

	var cents int64
	for batch, err := range f.Batches(context.Background(), reader.Options{Columns: []string{"price"}}) {
		if err != nil {
			panic(err)
		}
		prices, err := vector.Values[int64](batch.Column(0)) // decimal(15,2), unscaled
		if err != nil {
			panic(err)
		}
		for _, price := range prices {
			cents += price
		}
	}
	fmt.Println(cents)
	// Output: 228989
}

func Example_filterAScan() {
	f := openOrders()
	defer f.Close()

	where, err := filter.Parse("day >= ? AND quantity < 10 AND address.country IN ('NL', 'NO')", "2024-02-01")
	if err != nil {
		panic(err)
	}
	for batch, err := range f.Batches(context.Background(), reader.Options{Columns: []string{"id"}, Filter: where}) {
		if err != nil {
			panic(err)
		}
		fmt.Println(vector.Values[int64](batch.Column(0)))
	}
	// Output: [10 12] <nil>
}

func ExampleFile_ForEach() {
	f := openOrders()
	defer f.Close()

	opts := reader.Options{Columns: []string{"quantity"}, Threads: 4}
	sums := make([]int32, opts.Threads) // one for each worker needs no lock
	err := f.ForEach(context.Background(), opts, func(batch *vector.Batch, from reader.Origin) error {
		quantities, err := vector.Values[int32](batch.Column(0))
		for _, quantity := range quantities {
			sums[from.Worker] += quantity
		}
		return err
	})
	fmt.Println(sums[0]+sums[1]+sums[2]+sums[3], err)
	// Output: 140 <nil>
}

func Example_walkLists() {
	f := openOrders()
	defer f.Close()

	opts := reader.Options{Columns: []string{"tags"}, Offset: 2, Limit: new(int64(2))}
	for batch, err := range f.Batches(context.Background(), opts) {
		if err != nil {
			panic(err)
		}
		offsets, elements, err := batch.Column(0).List()
		if err != nil {
			panic(err)
		}
		tags, err := elements.Strings()
		if err != nil {
			panic(err)
		}
		for row := range batch.NumRows() {
			for i := offsets[row]; i < offsets[row+1]; i++ {
				fmt.Printf("%d %s\n", row, tags.Bytes(int(i)))
			}
		}
	}
	// Output:
	// 0 food
	// 1 fragile
	// 1 express
}

func Example_rowByRow() {
	f := openOrders()
	defer f.Close()

	opts := reader.Options{
		Columns:   []string{"customer", "price", "quantity", "address.city"},
		RowRanges: []reader.RowRange{{Start: 3, End: 5}},
	}
	for batch, err := range f.Batches(context.Background(), opts) {
		if err != nil {
			panic(err)
		}
		for row := range batch.Rows() {
			fmt.Println(row.Values()...)
		}
	}
	// Output:
	// Cycle Works 649.00 2 map[city:Utrecht]
	// Tea House 23.40 <nil> map[city:Kyoto]
}
