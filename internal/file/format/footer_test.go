package format

import (
	"encoding/binary"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/parqvec/parqvec/internal/base/limit"
)

var (
	soundGroup  = object{1: list{}, 3: int64(9)}
	soundFooter = object{2: list{object{4: "root"}}, 4: list{soundGroup}}
)

func randomSchemaElement(rng *rand.Rand) (object, SchemaElement) {
	e := SchemaElement{Name: randomString(rng), Type: NoType}
	o := object{4: e.Name}
	if coin(rng) {
		e.Type, e.TypeLength = Type(rng.IntN(10)), size32(rng)
		o[1], o[2] = int32(e.Type), e.TypeLength
	}
	if coin(rng) {
		e.Repetition, e.NumChildren = Repetition(rng.IntN(4)), size32(rng)
		o[3], o[5] = int32(e.Repetition), e.NumChildren
	}
	if coin(rng) {
		e.FieldID, e.HasFieldID = size32(rng)-1, true
		o[9] = e.FieldID
	}
	if coin(rng) {
		e.Logical = Logical{Kind: LogicalTimestamp, Unit: Micros, UTC: coin(rng)}
		o[10] = object{8: object{1: e.Logical.UTC, 2: object{2: object{}}}}
	}
	return o, e
}

func randomFooter(rng *rand.Rand) (o object, f Footer, chunks []Chunk) {
	f = Footer{Version: size32(rng), NumRows: size64(rng), CreatedBy: randomString(rng), RowGroups: []RowGroup{}}
	var schema, groups, keyValues, orders list
	for range oneOf(rng, 1, 2, 3, 15) {
		element, want := randomSchemaElement(rng)
		schema, f.Schema = append(schema, element), append(f.Schema, want)
	}
	for range rng.IntN(4) {
		var columns list
		for range rng.IntN(4) {
			column, want := randomChunk(rng)
			columns, chunks = append(columns, column), append(chunks, want)
		}
		g := RowGroup{NumRows: size64(rng)}
		groups = append(groups, object{1: columns, 2: size64(rng), 3: g.NumRows, 7: int16(1)})
		f.RowGroups = append(f.RowGroups, g)
	}
	for range rng.IntN(3) {
		want := KeyValue{Key: randomString(rng)}
		entry := object{1: want.Key}
		if coin(rng) {
			want.Value = randomString(rng)
			entry[2] = want.Value
		}
		keyValues, f.KeyValues = append(keyValues, entry), append(f.KeyValues, want)
	}
	for range rng.IntN(4) {
		id := oneOf[int16](rng, 1, 2, 3, 4, 257)
		want := map[int16]ColumnOrder{1: OrderTypeDefined, 2: OrderIEEE754Total, 3: OrderInt96Timestamp}[id]
		orders, f.ColumnOrders = append(orders, object{id: object{}}), append(f.ColumnOrders, want)
	}
	o = object{1: f.Version, 2: schema, 3: f.NumRows, 4: groups, 5: keyValues, 6: f.CreatedBy, 7: orders}
	if coin(rng) {
		o[8], o[9] = object{2: object{2: "file id", 3: true}}, "signing key"
		f.Encryption = &Encryption{Algorithm: AESGCMCTR, SupplyAADPrefix: true, FileID: []byte("file id"), KeyMetadata: []byte("signing key")}
	}
	return o, f, chunks
}

// parseAll decodes a footer and every chunk in it.
func parseAll(b []byte) (footer *Footer, chunks []Chunk, err error) {
	if footer, err = ParseFooter(b, limit.Limits{}); err != nil {
		return nil, nil, err
	}
	var chunk Chunk
	for _, group := range footer.RowGroups {
		for column := range group.NumChunks() {
			if err := group.Chunk(&chunk, column); err != nil {
				return nil, nil, err
			}
			chunks = append(chunks, chunk)
		}
	}
	return footer, chunks, nil
}

func TestFooterFromApacheThrift(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	for range 500 {
		o, want, wantChunks := randomFooter(rng)
		want.SpareBytes = len("signature")
		got, gotChunks, err := parseAll(append(encodeNoisy(rng, o), "signature"...))
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(&want, got, cmpopts.IgnoreUnexported(RowGroup{})); diff != "" {
			t.Fatal(diff)
		}
		if !reflect.DeepEqual(wantChunks, gotChunks) {
			t.Fatal(cmp.Diff(wantChunks, gotChunks))
		}
	}
}

func TestDamagedFooters(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 5))
	for range 20 {
		o, _, _ := randomFooter(rng)
		b := encodeNoisy(rng, o)
		for size := range b {
			_, err := ParseFooter(b[:size:size], limit.Limits{})
			wantCorrupt(t, err, "footer")
		}
		for range 1000 {
			checkAnyFooter(t, mutate(rng, b))
		}
	}
}

func TestFooterErrors(t *testing.T) {
	for _, c := range []struct {
		footer object
		cause  string
	}{
		{soundFooter.with(2, nil), "schema is missing"},
		{soundFooter.with(2, list{}), "schema is missing or empty"},
		{soundFooter.with(2, list{"root"}), "schema is missing"},
		{soundFooter.with(2, list{object{4: "root"}, object{1: int32(1)}}), "schema element 1: SchemaElement lacks the required field name"},
		{soundFooter.with(2, list{object{4: "root", 5: int32(-1)}}), "num_children is negative"},
		{soundFooter.with(4, nil), "row groups is missing"},
		{soundFooter.with(4, list{int32(1)}), "row groups is missing"},
		{soundFooter.with(4, list{soundGroup, soundGroup.with(1, list{"x"})}), "row group 1: RowGroup lacks the required field columns"},
		{soundFooter.with(4, list{soundGroup.with(3, int32(9))}), "field num_rows"},
		{soundFooter.with(4, list{soundGroup.with(3, int64(-1))}), "num_rows is negative"},
	} {
		_, err := ParseFooter(encode(c.footer), limit.Limits{})
		wantCorrupt(t, err, c.cause)
	}
}

func TestCountsAreCheckedBeforeAllocating(t *testing.T) {
	const size = 100_000
	listOf := func(id byte, count uint64) []byte { return binary.AppendUvarint([]byte{id<<4 | wireList, 0xfc}, count) }
	for name, start := range map[string][]byte{
		"schema":                listOf(2, 1<<30),
		"empty schema elements": listOf(2, size),
		"row groups":            listOf(4, 1<<30),
		"empty row groups":      listOf(4, size),
		"key-values":            listOf(5, 1<<30),
		"column orders":         listOf(7, 1<<30),
		"chunks":                slices.Concat(listOf(4, 1), listOf(1, 1<<30)),
		"row groups by chunks":  slices.Concat(listOf(4, size/100), listOf(1, size/2)),
	} {
		b := slices.Concat(start, make([]byte, size+1))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := ParseFooter(b, limit.Limits{})
		runtime.ReadMemStats(&after)
		wantCorrupt(t, err, "footer")
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 6*size {
			t.Errorf("%s: allocated %d bytes for %d", name, allocated, len(b))
		}
	}
}

func TestFooterAllocations(t *testing.T) {
	b := wideFooter(200, 8)
	var footer *Footer
	var err error
	if allocs := testing.AllocsPerRun(5, func() { footer, err = ParseFooter(b, limit.Limits{}) }); err != nil || allocs > 10 {
		t.Fatalf("ParseFooter: %v allocations, error %v", allocs, err)
	}
	if allocs := testing.AllocsPerRun(5, func() { err = footer.RowGroups[7].Chunk(new(Chunk), 199) }); err != nil || allocs > 0 {
		t.Errorf("Chunk: %v allocations, error %v", allocs, err)
	}
}
