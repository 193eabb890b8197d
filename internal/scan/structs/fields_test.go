package structs_test

import (
	"sync"
	"testing"
	"time"

	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

// numbered returns one row, in which each column holds its position, from 1.
func numbered(names ...string) *reader.File {
	fields, row := make([]vector.Field, len(names)), make(list, len(names))
	for i, name := range names {
		fields[i], row[i] = field(name, int32Type), int32(i+1)
	}
	return fileOf(fields, row)
}

func TestNames(t *testing.T) {
	type row struct {
		UnitPrice int
		ID        int
		Tagged    int `parquet:"UNIT_PRICE,zstd,id(4)"`
		Dotted    int `parquet:"a.b"`
		Dash      int `parquet:"-,"`
		Skipped   int `parquet:"-"`
		Absent    int `parquet:",allowmissing"`
		_         int
	}
	wantRows(t, numbered("unit_price", "id", "ID", "_id", "a.b", "-", "skipped"), row{UnitPrice: 1, ID: 3, Tagged: 1, Dotted: 5, Dash: 6})

	type lenient struct {
		AB int `parquet:",allowmissing"`
	}
	wantRows(t, numbered("a_b", "ab"), lenient{2})
	wantRows(t, numbered("other"), lenient{})
	wantError[lenient](t, numbered("a_b", "_ab"), 0, "ambiguous")
	wantError[lenient](t, numbered("ab", "Ab"), 0, "ambiguous")
}

func TestMistakesInAStruct(t *testing.T) {
	type (
		misspelt struct{ Prize int }
		loose    struct {
			X int `parquet:"unitprice"`
		}
		path struct {
			X int `parquet:"home.zip"`
		}
		unknownOption struct {
			Price int `parquet:"price,optinal"`
		}
		unexported struct {
			price int `parquet:"price"`
		}
		opaque struct{ _ int }
		loop   *loop
	)
	f := numbered("price", "unit_price", "x")
	wantError[misspelt](t, f, 0, `field misspelt.Prize: column "Prize" does not exist`)
	wantError[loose](t, f, 0, `"unitprice" does not exist`)
	wantError[path](t, f, 0, "nested struct")
	wantError[unknownOption](t, f, 0, `"optinal" is unknown`)
	wantError[unexported](t, f, unexported{}.price, "not exported")
	wantError[opaque](t, f, 0, "no exported field")
	wantError[int](t, f, 0, "a row is a struct")
	wantError[plain[loop]](t, f, 0, "cannot take")
	wantError[plain[error]](t, f, 0, "cannot take")
	wantError[plain[misspelt]](t, columnOf(structOf(field("price", int32Type))), 0, `"x.Prize" does not exist`)
	wantError[object](t, numbered("a", "a"), 0, `both fields named "a"`)
}

func TestEmbeddedStructs(t *testing.T) {
	type (
		base struct {
			A int
			B string // hidden
		}
		Extra struct {
			*Extra
			C int
		}
		Home struct{ Zip int }
		row  struct {
			base
			*Extra
			*sync.Mutex
			Home `parquet:"address"`
			time.Time
			B int
		}
	)
	day := time.Unix(0, 0).UTC()
	f := fileOf([]vector.Field{
		field("a", int32Type), field("b", int32Type), field("c", int32Type),
		field("address", structOf(field("zip", int32Type))), field("time", vector.Type{Kind: vector.KindDate}),
	}, list{int32(1), int32(2), int32(3), object{"zip": int32(4)}, day})
	wantRows(t, f, &row{base: base{A: 1}, B: 2, Extra: &Extra{C: 3}, Home: Home{4}, Time: day})
}

func TestRecursiveTypeEndsWithTheSchema(t *testing.T) {
	type node struct {
		N    int
		Next *node `parquet:",allowmissing"`
	}
	f := fileOf([]vector.Field{field("n", int32Type), field("next", structOf(field("n", int32Type)))}, list{int32(1), object{"n": int32(2)}})
	wantRows(t, f, node{1, &node{N: 2}})
}

func TestTheEarliestFaultIsReported(t *testing.T) {
	type row struct{ A, B, C int8 }
	const bad = int32(300)
	f := fileOf([]vector.Field{field("a", int32Type), field("b", int32Type), field("c", int32Type)},
		list{int32(1), int32(2), int32(3)}, list{int32(1), bad, int32(3)}, list{bad, int32(2), int32(3)})
	wantError[row](t, f, 1, `row 1, column "b"`)
	if rows, _ := readAll[row](t, f); rows[0] != (row{1, 2, 3}) {
		t.Errorf("the row before the fault is %v", rows[0])
	}
}
