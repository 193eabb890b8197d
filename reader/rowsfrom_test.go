package reader_test

import (
	"errors"
	"fmt"

	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

// A test can give its code batches or rows without a file.
func ExampleRowsFrom() {
	builder, err := vector.NewBuilder(&vector.Schema{Fields: []vector.Field{
		{Name: "customer", Type: vector.Type{Kind: vector.KindString}},
		{Name: "quantity", Type: vector.Type{Kind: vector.KindInt64}, Nullable: true},
	}})
	if err != nil {
		panic(err)
	}
	if err := errors.Join(builder.Append("Ada", int64(3)), builder.Append("Bo", nil)); err != nil {
		panic(err)
	}
	batches := func(yield func(*vector.Batch, error) bool) { yield(builder.Batch(), nil) }

	type Order struct {
		Customer string
		Quantity int `parquet:",optional"`
	}
	for order, err := range reader.RowsFrom[Order](batches) {
		fmt.Println(order, err)
	}
	// Output:
	// {Ada 3} <nil>
	// {Bo 0} <nil>
}
