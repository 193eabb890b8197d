package scanexec_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/internal/testutil/testtable"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/vector"
)

func drawOne[T any](rng *rand.Rand, choices ...T) T { return choices[rng.IntN(len(choices))] }

func decimalOf(precision, scale int) vector.Type {
	return vector.Type{Kind: vector.KindDecimal, Precision: precision, Scale: scale}
}

var (
	doubleType  = vector.Type{Kind: vector.KindFloat64}
	dateType    = vector.Type{Kind: vector.KindDate}
	instantType = vector.Type{Kind: vector.KindTimestamp, Unit: time.Microsecond, UTC: true}

	deltaLeaves = []vector.Type{
		{Kind: vector.KindInt8}, int32Type, int64Type, {Kind: vector.KindFloat32}, stringType, dateType, instantType, decimalOf(5, 1),
	}
	deltaWidenings = map[vector.Kind][]vector.Type{
		vector.KindInt8:    {{Kind: vector.KindInt16}, int32Type, doubleType},
		vector.KindInt16:   {int64Type, decimalOf(10, 0)},
		vector.KindInt32:   {int64Type, doubleType, decimalOf(12, 2)},
		vector.KindInt64:   {decimalOf(22, 2)},
		vector.KindFloat32: {doubleType},
		vector.KindDate:    {{Kind: vector.KindTimestamp, Unit: time.Microsecond}},
		vector.KindDecimal: {decimalOf(30, 4)},
	}
)

// A randomHistory writes a Delta table, and knows its rows. They have the columns id and perhaps key, which stay, and others.
type randomHistory struct {
	*testtable.Table
	rng      *rand.Rand
	written  map[*testtable.File]writtenRows
	removed  []*testtable.File
	numRows  int64
	numIDs   int32
	versions []knownVersion
	oldest   int
}

type writtenRows struct {
	fields []vector.Field
	rows   [][]any
}

type knownVersion struct {
	fields  []vector.Field
	rows    [][]any
	indexes [][]any  // each row's position in its file
	paths   []string // each row's file
}

func newRandomHistory(rng *rand.Rand) *randomHistory {
	h := &randomHistory{Table: testtable.New(schemaOf()), rng: rng, written: map[*testtable.File]writtenRows{}}
	h.Mapping = drawOne(rng, "", "name", "id")
	h.Schema.Fields = []vector.Field{h.newField("id", int64Type)}
	if rng.IntN(3) > 0 {
		h.PartitionColumns = []string{"key"}
		h.Schema.Fields = append(h.Schema.Fields, h.newField("key", drawOne(rng, int32Type, stringType, dateType, instantType, decimalOf(5, 1))))
	}
	for range 3 {
		h.Schema.Fields = append(h.Schema.Fields, h.newField("", h.drawType(2)))
	}
	for range 10 {
		h.step()
	}
	return h
}

func (h *randomHistory) newField(name string, t vector.Type) vector.Field {
	h.numIDs++
	if name == "" {
		name = fmt.Sprint("c", h.numIDs)
	}
	return vector.Field{Name: name, Type: t, Nullable: true, ID: h.numIDs}
}

func (h *randomHistory) drawType(depth int) vector.Type {
	switch n := h.rng.IntN(8); {
	case depth == 0 || n > 3:
		return drawOne(h.rng, deltaLeaves...)
	case n == 0:
		return nested(vector.KindList, field("element", h.drawType(depth-1)))
	case n == 1:
		return nested(vector.KindMap, vector.Field{Name: "key", Type: int32Type}, field("value", h.drawType(depth-1)))
	default:
		return nested(vector.KindStruct, h.newField("", h.drawType(depth-1)), h.newField("", h.drawType(0)))
	}
}

// drawValue stays near a level, so that the statistics of files differ. At a level that 4 divides, it draws no null.
func (h *randomHistory) drawValue(t vector.Type, level int) any {
	if level%4 != 0 && h.rng.IntN(6) == 0 || level == 1 {
		return nil
	}
	n := level + h.rng.IntN(4)
	switch t.Kind {
	case vector.KindStruct:
		fields := object{}
		for _, f := range t.Fields {
			fields[f.Name] = h.drawValue(f.Type, level)
		}
		return fields
	case vector.KindList:
		return []any{h.drawValue(t.Fields[0].Type, level), h.drawValue(t.Fields[0].Type, level)}[:h.rng.IntN(3)]
	case vector.KindMap:
		return []vector.MapEntry{{Key: testtable.As(int64(n), t.Fields[0].Type), Value: h.drawValue(t.Fields[1].Type, level)}}
	case vector.KindString:
		return fmt.Sprint(strings.Repeat("é %+/:", level&7), n)
	case vector.KindDate:
		return time.Unix(86400*int64(n), 0).UTC()
	case vector.KindTimestamp:
		return time.UnixMicro(86400e6*int64(level) + 377*int64(n)).UTC()
	case vector.KindFloat32, vector.KindFloat64:
		if n%7 == 0 {
			return map[vector.Kind]any{vector.KindFloat32: float32(math.NaN()), vector.KindFloat64: math.NaN()}[t.Kind]
		}
		return testtable.As(float32(n)/10, t)
	default:
		return testtable.As(int64(n), t)
	}
}

func (h *randomHistory) appendFile() {
	rows, level := make([][]any, 1+h.rng.IntN(drawOne(h.rng, 4, 150))), h.rng.IntN(20)-8
	for i := range rows {
		rows[i], h.numRows = []any{h.numRows}, h.numRows+1
		for _, f := range h.Schema.Fields[1:] {
			rows[i] = append(rows[i], h.drawValue(f.Type, level))
		}
		if h.PartitionColumns != nil {
			rows[i][1] = rows[0][1]
		}
	}
	h.Options = testfile.Options{RowGroupRows: drawOne(h.rng, 0, 30, 70), Default: testfile.ColumnOptions{
		PageValues: 5 + h.rng.IntN(40), Statistics: h.rng.IntN(4) > 0, PageIndex: h.rng.IntN(2) == 0,
		Encoding: drawOne(h.rng, testfile.Plain, testfile.RLEDictionary), Int96: h.rng.IntN(2) == 0,
	}}
	h.written[h.Append(rows)] = writtenRows{h.Schema.Fields, rows}
}

func (h *randomHistory) deleteRows(f *testtable.File) {
	n, percent := len(h.written[f].rows), drawOne(h.rng, 3, 30, 100)
	start := h.rng.IntN(n) * h.rng.IntN(2)
	positions := []uint64{uint64(start)}
	for i := range n - start {
		if h.rng.IntN(100) < percent {
			positions = append(positions, uint64(start+i))
		}
	}
	h.Delete(f, testtable.VectorStorage(h.rng.IntN(int(testtable.NumVectorStorages))), positions...)
}

// evolve returns the fields with some widened, and under column mapping, some renamed or replaced.
func (h *randomHistory) evolve(fields []vector.Field, isStruct bool) []vector.Field {
	fields = slices.Clone(fields)
	for i := range fields {
		f, change := &fields[i], h.rng.IntN(8)
		f.Type.Fields = h.evolve(f.Type.Fields, f.Type.Kind == vector.KindStruct)
		mayRename := isStruct && h.Mapping != "" && f.Name[0] == 'c'
		switch wider := deltaWidenings[f.Type.Kind]; {
		case change < 3 && wider != nil && f.Name != "id":
			f.Type = drawOne(h.rng, wider...)
		case change == 3 && mayRename && fields[len(fields)-1].Name[0] == 'c':
			f.Name, fields[len(fields)-1].Name = fields[len(fields)-1].Name, f.Name
		case change == 4 && mayRename && i > 0: // the same name must not bring the dropped values back
			*f = h.newField(f.Name, h.drawType(1))
		}
	}
	if isStruct && h.rng.IntN(3) == 0 {
		fields = append(fields, h.newField("", h.drawType(0)))
	}
	return fields
}

func (h *randomHistory) step() {
	switch n := h.rng.IntN(10); {
	case n < 3 || len(h.Live) == 0:
		h.appendFile()
		h.appendFile()
	case n < 6:
		h.deleteRows(drawOne(h.rng, h.Live...))
	case n == 6 && len(h.removed) > 0:
		h.Restore(h.removed[0])
		h.removed = h.removed[1:]
	case n < 8:
		h.removed = append(h.removed, drawOne(h.rng, h.Live...))
		h.Remove(h.removed[len(h.removed)-1])
	default:
		h.Schema = schemaOf(h.evolve(h.Schema.Fields, true)...)
		h.StageMetadata()
	}
	h.Commit()
	h.versions = append(h.versions, h.present())
	if h.rng.IntN(4) == 0 {
		h.ParsedStats = h.rng.IntN(2) == 0
		h.Checkpoint(testtable.CheckpointKind(h.rng.IntN(int(testtable.NumCheckpointKinds))))
		if h.rng.IntN(3) == 0 {
			h.oldest = h.Version
			h.CleanUp(h.oldest)
		}
	}
}

func (h *randomHistory) present() knownVersion {
	v := knownVersion{fields: h.Schema.Fields}
	for _, f := range h.Live {
		w := h.written[f]
		for i, row := range w.rows {
			if !slices.Contains(f.Deleted, uint64(i)) {
				v.rows, v.indexes, v.paths = append(v.rows, evolvedRow(row, w.fields, v.fields)), append(v.indexes, []any{int64(i)}), append(v.paths, f.Path)
			}
		}
	}
	return v
}

// evolvedRow returns values that were written for some fields as they read for others.
func evolvedRow(values []any, from, to []vector.Field) []any {
	row := make([]any, len(to))
	for i, f := range to {
		if at := slices.IndexFunc(from, func(old vector.Field) bool { return old.ID == f.ID }); at >= 0 {
			row[i] = evolvedValue(values[at], from[at].Type, f.Type)
		}
	}
	return row
}

func evolvedValue(value any, from, to vector.Type) any {
	part := func(value any, i int) any { return evolvedValue(value, from.Fields[i].Type, to.Fields[i].Type) }
	switch value := value.(type) {
	case object:
		var values []any
		for _, f := range from.Fields {
			values = append(values, value[f.Name])
		}
		fields := object{}
		for i, value := range evolvedRow(values, from.Fields, to.Fields) {
			fields[to.Fields[i].Name] = value
		}
		return fields
	case []any:
		list := []any{}
		for _, element := range value {
			list = append(list, part(element, 0))
		}
		return list
	case []vector.MapEntry:
		return []vector.MapEntry{{Key: part(value[0].Key, 0), Value: part(value[0].Value, 1)}}
	default:
		return testtable.As(value, to)
	}
}

// A knownFilter has its result for a row: -1 for false, 0 for unknown and 1 for true.
type knownFilter struct {
	*filter.Predicate
	test func(row []any) int
}

func truthOf(holds bool) int { return map[bool]int{false: -1, true: 1}[holds] }

func (v *knownVersion) drawFilter(rng *rand.Rand, depth int) knownFilter {
	if depth == 0 || rng.IntN(2) == 0 {
		return v.drawComparison(rng)
	}
	a, b := v.drawFilter(rng, depth-1), v.drawFilter(rng, depth-1)
	return drawOne(rng,
		knownFilter{filter.Not(a.Predicate), func(row []any) int { return -a.test(row) }},
		knownFilter{filter.And(a.Predicate, b.Predicate), func(row []any) int { return min(a.test(row), b.test(row)) }},
		knownFilter{filter.Or(a.Predicate, b.Predicate), func(row []any) int { return max(a.test(row), b.test(row)) }})
}

func (v *knownVersion) drawComparison(rng *rand.Rand) knownFilter {
	column := rng.IntN(len(v.fields))
	f, get := v.fields[column], func(row []any) any { return row[column] }
	path := f.Name
	for f.Type.Kind == vector.KindStruct && rng.IntN(6) > 0 {
		f = drawOne(rng, f.Type.Fields...)
		name, outer := f.Name, get
		path, get = path+"."+name, func(row []any) any { fields, _ := outer(row).(object); return fields[name] }
	}
	literal := get(drawOne(rng, v.rows...))
	if literal == nil || len(f.Type.Fields) > 0 {
		return knownFilter{filter.IsNull(path), func(row []any) int { return truthOf(get(row) == nil) }}
	}
	comparison := func(op func(string, any) *filter.Predicate, signs ...int) knownFilter {
		return knownFilter{op(path, literal), func(row []any) int {
			if get(row) == nil {
				return 0
			}
			return truthOf(slices.Contains(signs, testtable.Compare(get(row), literal)))
		}}
	}
	return drawOne(rng, comparison(filter.Eq, 0), comparison(filter.Ne, -1, 1), comparison(filter.Lt, -1), comparison(filter.Le, -1, 0),
		comparison(filter.Gt, 1), comparison(filter.Ge, 0, 1))
}

func TestRandomDeltaHistories(t *testing.T) {
	for seed := range testfile.Seeds(24) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			rng := rand.New(rand.NewPCG(seed, 0))
			h := newRandomHistory(rng)
			for number := h.oldest; number <= h.Version && !t.Failed(); number++ {
				s := newSession(t, fmt.Sprint("parqvec.threads=", drawOne(rng, 1, 3)), "spark.sql.files.openCostInBytes=0",
					fmt.Sprint("spark.sql.files.maxPartitionBytes=", drawOne(rng, 2000, 1<<20)),
					fmt.Sprint("spark.sql.parquet.columnarReaderBatchSize=", drawOne(rng, 7, 64, 4096)))
				asOf := drawOne(rng, options{"versionAsOf": fmt.Sprint(number)}, options{"timestampAsOf": testtable.TimeOf(number).Format(time.RFC3339)})
				t.Log(asOf, "mapping:", h.Mapping)
				h.versions[number].check(t, rng, h.Files, func(files fstest.MapFS) *scanexec.Frame {
					return load(t, s, files, scanexec.LoadOptions{Options: asOf})
				})
			}
		})
	}
}

func (v *knownVersion) check(t *testing.T, rng *rand.Rand, files fstest.MapFS, open func(fstest.MapFS) *scanexec.Frame) {
	table := open(files)
	same := func(what any, frame *scanexec.Frame, want [][]any) {
		t.Helper()
		got, err := collect(frame.Batches(t.Context()))
		count, countErr := frame.Count(t.Context())
		if diff := testfile.Diff(want, got); diff != "" || err != nil || countErr != nil || count != int64(len(want)) {
			t.Errorf("%v: %s; counted %d of %d; errors: %v, %v", what, diff, count, len(want), err, countErr)
		}
	}
	window := func(what any, frame *scanexec.Frame, want [][]any) {
		t.Helper()
		if n := len(want); n > 0 {
			same(fmt.Sprint(what, ", take"), must(frame.Take([]int64{int64(n - 1), int64(n / 2), 0, int64(n / 2)})), [][]any{want[n-1], want[n/2], want[0], want[n/2]})
			same(fmt.Sprint(what, ", tail"), must(frame.Tail(int64(n-n/3))), want[n/3:])
		}
		offset, limit := rng.IntN(len(want)+1), rng.IntN(len(want)+2)
		frame, want = must(frame.Offset(int64(offset))), want[offset:]
		if rng.IntN(3) > 0 {
			frame, want = must(frame.Limit(int64(limit))), want[:min(limit, len(want))]
		}
		same(fmt.Sprint(what, ", offset ", offset, ", limit ", limit), frame, want)
	}
	same("all", table, v.rows)
	window("all", table, v.rows)
	window("row indexes", must(table.Select("_metadata.row_index")), v.indexes)
	if len(v.rows) == 0 {
		return
	}
	for i := range 3 {
		f := v.drawFilter(rng, 2)
		want := slices.DeleteFunc(slices.Clone(v.rows), func(row []any) bool { return f.test(row) < 1 })
		frame := must(table.Where(f.Predicate))
		if same(f.Predicate, frame, want); i > 0 {
			continue
		}
		window(f.Predicate, frame, want)
		if diff := testfile.Diff(want, rowsOfSplits(t, frame, files)); diff != "" {
			t.Errorf("%v, in splits: %s", f.Predicate, diff)
		}
	}

	// The ids of files do not overlap, so a search for one must open no other.
	row, few := rng.IntN(len(v.rows)), maps.Clone(files)
	maps.DeleteFunc(few, func(path string, _ *fstest.MapFile) bool {
		return strings.Contains(path, "part-") && path != "t/"+v.paths[row]
	})
	same("one id", must(open(few).Where(filter.Eq("id", v.rows[row][0]))), v.rows[row:][:1])
}
