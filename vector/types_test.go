package vector_test

import (
	"math"
	"reflect"
	"testing"
	"time"

	"github.com/parqvec/parqvec/vector"
)

func TestBuilderHoldsValuesToRefinedTypes(t *testing.T) {
	fine := time.Date(9999, 12, 31, 23, 59, 59, 999_999_999, time.UTC)
	pair := vector.Type{Kind: vector.KindList, Size: 2, Fields: []vector.Field{{Type: vector.Type{Kind: vector.KindBool}}}}
	for _, c := range []struct {
		typ        vector.Type
		fit, unfit []any
	}{
		{vector.Type{Kind: vector.KindDuration, Unit: time.Second}, []any{-time.Hour, vector.NewDecimal(math.MinInt64, 0)}, []any{time.Millisecond, vector.NewDecimal(15, 1)}},
		{vector.Type{Kind: vector.KindTimestamp, Unit: time.Microsecond, HasNanos: true}, []any{fine.Add(1), nil, fine, nil, fine.Add(1)}, []any{time.Unix(1<<50, 1)}},
		{pair, []any{[]any{true, false}, nil}, []any{[]any{true}}},
		{vector.Type{Kind: vector.KindInt32, Content: vector.ContentNull}, []any{nil}, []any{int32(1)}},
	} {
		b, err := vector.NewBuilder(&vector.Schema{Fields: []vector.Field{{Type: c.typ, Nullable: true}}})
		if err != nil {
			t.Fatal(err)
		}
		for _, value := range c.fit {
			if err := b.Append(value); err != nil {
				t.Fatal(err)
			}
			for _, value := range c.unfit {
				if b.Append(value) == nil {
					t.Errorf("%v took %v", c.typ, value)
				}
			}
		}
		for i, want := range c.fit {
			if got := b.Batch().Clone().Column(0).Value(i); !reflect.DeepEqual(got, want) {
				t.Errorf("%v, row %d: got %v, want %v", c.typ, i, got, want)
			}
		}
	}
}
