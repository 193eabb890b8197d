package rowconv_test

import (
	"fmt"
	"log"

	"github.com/parqvec/parqvec/rowconv"
	"github.com/parqvec/parqvec/vector"
)

func ExampleProjection() {
	schema := &vector.Schema{Fields: []vector.Field{
		{Name: "id", Type: vector.Type{Kind: vector.KindInt32}},
		{Name: "greeting", Type: vector.Type{Kind: vector.KindString}},
	}}
	builder, err := vector.NewBuilder(schema) // a scan's batches serve as well
	if err != nil {
		log.Fatal(err)
	}
	if err := builder.Append(int32(-1), "hi"); err != nil {
		log.Fatal(err)
	}

	projection, err := rowconv.NewProjection(schema)
	if err != nil {
		log.Fatal(err)
	}
	for row, err := range projection.Rows(builder.Batch()) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(row.Int32(0), row.String(1))
		fmt.Printf("%x\n", row.Bytes())
	}
	// Output:
	// -1 hi
	// 0000000000000000ffffffff0000000002000000180000006869000000000000
}
