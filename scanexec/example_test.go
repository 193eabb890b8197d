package scanexec_test

import (
	"context"
	"fmt"
	"os"
	"regexp"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/scanexec"
)

func Example_rowsOfADataset() {
	ctx := context.Background()
	orders, err := scanexec.NewSession().Load(ctx, scanexec.LoadOptions{}, "../testdata/order*.parquet")
	if err != nil {
		panic(err)
	}
	if orders, err = orders.Where(filter.Gt("price", 500)); err != nil {
		panic(err)
	}
	if orders, err = orders.Select("id", "address.city"); err != nil {
		panic(err)
	}
	for row, err := range orders.UnsafeRows(ctx) {
		if err != nil {
			panic(err)
		}
		fmt.Println(row.Int64(0), row.String(1))
	}
	// Output:
	// 4 Utrecht
	// 12 Bergen
}

func ExampleRows() {
	ctx := context.Background()
	orders, err := scanexec.NewSession().Load(ctx, scanexec.LoadOptions{}, "../testdata/order*.parquet")
	if err != nil {
		panic(err)
	}
	if orders, err = orders.Where(filter.Gt("price", 500)); err != nil {
		panic(err)
	}
	type Order struct {
		Customer string
		Price    float64
	}
	for order, err := range scanexec.Rows[Order](ctx, orders) {
		if err != nil {
			panic(err)
		}
		fmt.Println(order)
	}
	// Output:
	// {Cycle Works 649}
	// {Harbour Books 1250}
}

// The files of 2024 have a column that those of 2023 lack.
func ExampleRows_evolvingDataset() {
	ctx := context.Background()
	opts := scanexec.LoadOptions{Options: map[string]string{"mergeSchema": "true"}}
	sales, err := scanexec.NewSession().Load(ctx, opts, "../testdata/sales")
	if err != nil {
		panic(err)
	}
	type Sale struct {
		Year   int // from the name of the directory
		ID     int64
		Coupon string `parquet:",optional"`
	}
	for sale, err := range scanexec.Rows[Sale](ctx, sales) {
		if err != nil {
			panic(err)
		}
		fmt.Printf("%+v\n", sale)
	}
	// Output:
	// {Year:2023 ID:1 Coupon:}
	// {Year:2023 ID:2 Coupon:}
	// {Year:2024 ID:3 Coupon:SPRING}
}

// The same query takes the file scan's row path, and then its columnar path.
func Example_variance() {
	ctx, session := context.Background(), scanexec.NewSession()
	if _, err := session.CreateTable(ctx, "variance", scanexec.LoadOptions{}, "../testdata/variance.parquet"); err != nil {
		panic(err)
	}
	query, err := session.SQL("select * from variance")
	if err != nil {
		panic(err)
	}
	for _, codegen := range []string{"false", "true"} {
		if err := session.Set("spark.sql.codegen.wholeStage", codegen); err != nil {
			panic(err)
		}
		if codegen == "false" {
			if err := query.Show(ctx, os.Stdout, 4, 20); err != nil {
				panic(err)
			}
		}
		plan, err := query.Explain(ctx)
		if err != nil {
			panic(err)
		}
		fmt.Print(regexp.MustCompile(`Location: .*, PartitionFilters`).ReplaceAllString(plan, "…, PartitionFilters"))
	}
	// Output:
	// +--------------------+
	// |            col0_str|
	// +--------------------+
	// |                   a|
	// |            abcdefgh|
	// |abcdefghijklmnopq...|
	// |                NULL|
	// +--------------------+
	// only showing top 4 rows
	// FileScan parquet default.variance[col0_str#2] Batched: false, DataFilters: [], Format: Parquet, …, PartitionFilters: [], PushedFilters: [], ReadSchema: struct<col0_str:string>
	// *(1) ColumnarToRow
	// +- FileScan parquet default.variance[col0_str#2] Batched: true, DataFilters: [], Format: Parquet, …, PartitionFilters: [], PushedFilters: [], ReadSchema: struct<col0_str:string>
}
