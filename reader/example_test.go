package reader_test

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"sync"
	"time"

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

// This is the shape of TPC-H's query 1: a filter, groups and sums.
func Example_groupBy() {
	f := openOrders()
	defer f.Close()

	cents := map[string]int64{}
	opts := reader.Options{Columns: []string{"customer", "price"}, Filter: filter.Le("day", "2024-02-05")}
	for batch, err := range f.Batches(context.Background(), opts) {
		if err != nil {
			panic(err)
		}
		customers, customersErr := batch.Column(0).Strings()
		prices, pricesErr := vector.Values[int64](batch.Column(1))
		if err := errors.Join(customersErr, pricesErr); err != nil {
			panic(err)
		}
		for i, price := range prices {
			cents[customers.String(i)] += price
		}
	}
	for customer, sum := range cents {
		fmt.Println(customer, vector.NewDecimal(sum, 2))
	}
	// Unordered output:
	// Corner Bakery 54.50
	// Cycle Works 649.00
	// Green Grocer 11.05
	// Harbour Books 124.74
	// Tea House 79.50
}

// A service opens a file once, and each request scans it on its own goroutine.
func Example_lookUps() {
	f := openOrders()
	defer f.Close()

	type Order struct {
		Customer string
		Price    vector.Decimal
	}
	answers := make([][]byte, 2)
	var requests sync.WaitGroup
	for i, id := range []int{4, 7} {
		requests.Go(func() {
			for order, err := range reader.Rows[Order](context.Background(), f, reader.Options{Filter: filter.Eq("id", id)}) {
				if err == nil {
					answers[i], err = json.Marshal(order)
				}
				if err != nil {
					panic(err)
				}
			}
		})
	}
	requests.Wait()
	fmt.Printf("%s\n%s\n", answers[0], answers[1])
	// Output:
	// {"Customer":"Cycle Works","Price":649.00}
	// {"Customer":"Harbour Books","Price":105.75}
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

func ExampleRows() {
	f := openOrders()
	defer f.Close()

	type Order struct {
		Buyer    string `parquet:"customer"`
		Day      time.Time
		Price    vector.Decimal
		Quantity sql.Null[int]
		Tags     []string
		Address  struct{ City string }
	}
	for order, err := range reader.Rows[Order](context.Background(), f, reader.Options{Filter: filter.In("id", 4, 5)}) {
		if err != nil {
			panic(err)
		}
		fmt.Println(order.Buyer, order.Day.Format(time.DateOnly), order.Price, order.Quantity, order.Tags, order.Address.City)
	}
	// Output:
	// Cycle Works 2024-01-13 649.00 {2 true} [fragile express] Utrecht
	// Tea House 2024-01-16 23.40 {0 false} [] Kyoto
}

func ExampleRows_unknownSchema() {
	f := openOrders()
	defer f.Close()

	for row, err := range reader.Rows[map[string]any](context.Background(), f, reader.Options{Limit: new(int64(1))}) {
		if err != nil {
			panic(err)
		}
		fmt.Println(len(row), row["customer"], row["address"])
	}
	// Output: 7 Corner Bakery map[city:Lyon country:FR]
}

func ExampleRows_valueThatDoesNotFit() {
	f := openOrders()
	defer f.Close()

	type Order struct {
		Cents int16 `parquet:"price,decimal(2:15)"`
	}
	for order, err := range reader.Rows[Order](context.Background(), f, reader.Options{Offset: 2}) {
		if err != nil {
			fmt.Println(err)
			return
		}
		fmt.Println(order.Cents)
	}
	// Output:
	// 725
	// ../testdata/orders.parquet: row 3, column "price": field Order.Cents (int16) cannot hold 649.00
}

func ExampleRowsInto() {
	f := openOrders()
	defer f.Close()

	type Order struct {
		Quantity int `parquet:",optional"` // 0 for null
	}
	for orders, err := range reader.RowsInto(context.Background(), f, reader.Options{}, make([]Order, 5)) {
		if err != nil {
			panic(err)
		}
		fmt.Println(orders)
	}
	// Output:
	// [{10} {1} {30} {2} {0}]
	// [{24} {5} {3} {48} {4}]
	// [{12} {1}]
}
