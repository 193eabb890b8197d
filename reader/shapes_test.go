package reader_test

import (
	"errors"
	"testing"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

func intLeaf(repetition testfile.Repetition, name string) testfile.Node {
	return testfile.Leaf(repetition, name, int32Type)
}

// Each shape holds one row, with the values 1 and 2 in every leaf.
func TestOldListAndMapShapes(t *testing.T) {
	const required, repeated = testfile.Required, testfile.Repeated
	mapKeyValue := testfile.Struct{6: int32(2)}
	one, two := int32(1), int32(2)
	x, y := intLeaf(required, "x"), intLeaf(required, "y")
	flat, ofX := []any{one, two}, []any{object{"x": one}, object{"x": two}}
	ofXY := []any{object{"x": one, "y": one}, object{"x": two, "y": two}}
	entries := []vector.MapEntry{{Key: one, Value: one}, {Key: two, Value: two}}
	list := func(child testfile.Node) testfile.Node { return testfile.ListGroup(required, "c", child) }
	for name, c := range map[string]struct {
		node          testfile.Node
		leaves, depth int
		want          any
	}{
		"bare repeated leaf":   {intLeaf(repeated, "c"), 1, 1, flat},
		"bare repeated group":  {testfile.Group(repeated, "c", x), 1, 1, ofX},
		"repeated leaf":        {list(intLeaf(repeated, "element")), 1, 1, flat},
		"group of two":         {list(testfile.Group(repeated, "element", x, y)), 2, 1, ofXY},
		"group named array":    {list(testfile.Group(repeated, "array", x)), 1, 1, ofX},
		"group named c_tuple":  {list(testfile.Group(repeated, "c_tuple", x)), 1, 1, ofX},
		"group named bag":      {list(testfile.Group(repeated, "bag", x)), 1, 1, flat},
		"two-level lists":      {list(testfile.ListGroup(repeated, "inner", intLeaf(repeated, "x"))), 1, 2, []any{flat}},
		"struct of a repeated": {list(testfile.Group(repeated, "list", intLeaf(repeated, "x"))), 1, 2, []any{object{"x": flat}}},
		"map of other names":   {testfile.MapGroup(required, "c", testfile.Group(repeated, "map", x, y).With(mapKeyValue)), 2, 1, entries},
		"outer MAP_KEY_VALUE":  {testfile.Group(required, "c", testfile.Group(repeated, "map", x, y)).With(mapKeyValue), 2, 1, entries},
		"map without values":   {testfile.MapGroup(required, "c", testfile.Group(repeated, "key_value", x)), 1, 1, flat},
	} {
		t.Run(name, func(t *testing.T) {
			columns := make([]testfile.Column, c.leaves)
			for i := range columns {
				columns[i] = testfile.Column{Rep: []uint16{0, uint16(c.depth)}, Values: []int32{1, 2}}
			}
			file := testfile.WriteColumns([]testfile.Node{c.node}, columns, testfile.Options{})
			wantRows(t, open(t, file), reader.Options{}, [][]any{{c.want}})
		})
	}
}

func deepFile(depth int) ([]byte, [][]any) {
	t, full, hollow := int32Type, any(int32(7)), any(nil)
	for range depth {
		t, full, hollow = listOf(t), []any{full, nil}, []any{hollow}
	}
	rows := [][]any{{full}, {nil}, {hollow}, {[]any{}}}
	return testfile.Write(schemaOf(field("deep", t)), rows, testfile.Options{}), rows
}

func TestDeepNesting(t *testing.T) {
	file, rows := deepFile(400)
	wantRows(t, open(t, file), reader.Options{}, rows)

	file, _ = deepFile(501)
	if _, err := readAll(file, reader.Options{}); !errors.Is(err, reader.ErrLimit) {
		t.Errorf("got %v, want ErrLimit", err)
	}
}

func TestUnfitAnnotationsLeaveThePhysicalType(t *testing.T) {
	for name, annotation := range map[string]testfile.Struct{
		"unknown logical type": {10: testfile.Struct{999: testfile.Struct{}}},
		"string":               {6: int32(0)},
		"timestamp":            {6: int32(9)},
	} {
		t.Run(name, func(t *testing.T) {
			nodes := []testfile.Node{intLeaf(testfile.Required, "c").With(annotation)}
			file := testfile.WriteColumns(nodes, []testfile.Column{{Values: []int32{-5}}}, testfile.Options{})
			wantRows(t, open(t, file), reader.Options{}, [][]any{{int32(-5)}})
		})
	}
}

func TestANegativeScaleIsNotReadAsNone(t *testing.T) {
	nodes := []testfile.Node{intLeaf(testfile.Required, "c").With(testfile.Struct{6: int32(5), 7: int32(-1), 8: int32(5)})}
	file := testfile.WriteColumns(nodes, []testfile.Column{{Values: []int32{-5}}}, testfile.Options{})
	if rows, err := readAll(file, reader.Options{}); !errors.Is(err, reader.ErrUnsupported) {
		t.Errorf("-50 was read as %v, %v", rows, err)
	}
	if faults := faultsOf(t, file); len(faults) != 1 || !errors.Is(faults[0], reader.ErrCorrupt) {
		t.Errorf("Verify found %v", faults)
	}
}

func TestDecimalWiderThanItsInteger(t *testing.T) {
	nodes := []testfile.Node{intLeaf(testfile.Required, "c").With(testfile.Struct{6: int32(5), 7: int32(2), 8: int32(30)})}
	file := testfile.WriteColumns(nodes, []testfile.Column{{Values: []int32{-1234}}}, testfile.Options{})
	want, _ := vector.ParseDecimal("-12.34")
	wantRows(t, open(t, file), reader.Options{}, [][]any{{want}})
}

func TestACRSMayLieInTheFooter(t *testing.T) {
	shape := func(name string, logical testfile.Struct) testfile.Node {
		return testfile.Leaf(testfile.Required, name, vector.Type{Kind: vector.KindBinary}).With(testfile.Struct{10: logical})
	}
	nodes := []testfile.Node{
		shape("a", testfile.Struct{17: testfile.Struct{1: "projjson:mine"}}),
		shape("b", testfile.Struct{18: testfile.Struct{1: "projjson:absent", 2: int32(4)}}),
		shape("c", testfile.Struct{18: testfile.Struct{2: int32(99)}}),
	}
	file := testfile.WriteColumns(nodes, make([]testfile.Column, 3), testfile.Options{Metadata: map[string]string{"mine": "{}"}})
	want := "a: geometry({}) not null\nb: geography(projjson:absent, karney) not null\nc: geography(OGC:CRS84, unknown) not null"
	if got := open(t, file).Schema().String(); got != want {
		t.Errorf("got %s", got)
	}
}
