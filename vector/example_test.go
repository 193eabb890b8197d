package vector_test

import (
	"fmt"

	"github.com/parqvec/parqvec/vector"
)

func ExampleBuilder() {
	b, err := vector.NewBuilder(&vector.Schema{Fields: []vector.Field{
		{Name: "stock", Type: vector.Type{Kind: vector.KindInt32}, Nullable: true},
	}})
	if err != nil {
		panic(err)
	}
	for _, value := range []any{int32(4), nil, "many"} {
		if err := b.Append(value); err != nil {
			fmt.Println(err)
		}
	}
	stock := b.Batch().Column(0)
	values, _ := vector.Values[int32](stock)
	fmt.Println(values, stock.IsNull(1))
	// Output:
	// column "stock": int32 cannot hold the string "many"
	// [4 0] true
}
