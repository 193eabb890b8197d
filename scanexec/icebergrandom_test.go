package scanexec_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/fstest"
	"time"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/internal/testutil/testtable"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/vector"
)

// An icebergHistory writes a table, and applies each delete to its own copy of the rows.
// They have the columns id and key, which stay, and others.
type icebergHistory struct {
	*testtable.Iceberg
	rng      *rand.Rand
	data     []*icebergFile
	numRows  int64
	numIDs   int32
	versions []knownVersion
}

type icebergFile struct {
	*testtable.Entry
	writtenRows
	byPosition []uint64
	byEquality map[int]bool
	hasVector  bool
}

var (
	icebergKeys       = []vector.Type{int32Type, int64Type, stringType, dateType, instantType, decimalOf(5, 1), {Kind: vector.KindBool}}
	icebergPromotions = map[vector.Kind]vector.Type{vector.KindInt32: int64Type, vector.KindDecimal: decimalOf(30, 1)}
)

func newIcebergHistory(rng *rand.Rand) *icebergHistory {
	h := &icebergHistory{rng: rng, numIDs: 2}
	h.Iceberg = testtable.NewIceberg(schemaOf(fieldOfID(1, "id", int64Type), fieldOfID(2, "key", drawOne(rng, icebergKeys[:6]...)), h.newField(true), h.newField(true)))
	h.drawSpec()
	for range 8 {
		for range 1 + rng.IntN(3) {
			h.change()
		}
		h.Merge = rng.IntN(2) == 0
		h.Commit()
		h.versions = append(h.versions, h.present())
		if rng.IntN(4) == 0 {
			h.drawSpec()
		}
		if rng.IntN(3) == 0 {
			h.Schema = schemaOf(h.evolve(h.Schema.Fields)...)
		}
	}
	return h
}

func (h *icebergHistory) drawSpec() {
	h.Spec = nil
	for range h.rng.IntN(3) {
		h.Spec = append(h.Spec, testtable.PartitionField{SourceID: 2, Transform: drawOne(h.rng, "identity", "bucket[2]")})
	}
}

func (h *icebergHistory) newField(mayNest bool) vector.Field {
	t := drawOne(h.rng, icebergKeys...)
	if mayNest && h.rng.IntN(3) == 0 {
		t = nested(vector.KindStruct, h.newField(false), h.newField(false))
	}
	h.numIDs++
	return fieldOfID(h.numIDs, fmt.Sprint("c", h.numIDs), t)
}

// evolve promotes, renames or replaces some fields, and may add one.
func (h *icebergHistory) evolve(fields []vector.Field) []vector.Field {
	fields = slices.Clone(fields)
	for i := range fields {
		f, change := &fields[i], h.rng.IntN(4)
		switch wider, mayWiden := icebergPromotions[f.Type.Kind]; {
		case change == 0 && f.ID > 2:
			name := f.Name
			*f = h.newField(false)
			f.Name = name
		case change == 1 && f.ID > 2:
			f.Name += "x"
		case mayWiden:
			f.Type = wider
		case f.Type.Kind == vector.KindStruct:
			f.Type.Fields = h.evolve(f.Type.Fields)
		}
	}
	return append(fields, h.newField(false))[:len(fields)+h.rng.IntN(2)]
}

// drawValue has few results, so that keys often match.
func (h *icebergHistory) drawValue(t vector.Type) any {
	switch n := h.rng.Int64N(4) - 2; {
	case h.rng.IntN(5) == 0:
		return nil
	case t.Kind == vector.KindStruct:
		fields := object{}
		for _, f := range t.Fields {
			fields[f.Name] = h.drawValue(f.Type)
		}
		return fields
	case t.Kind == vector.KindString:
		return []string{"", "a", "aa", "a string of some length"}[n+2]
	case t.Kind == vector.KindBool:
		return n < 0
	case t.Kind == vector.KindDate, t.Kind == vector.KindTimestamp:
		return time.Unix(86400*n, 0).UTC()
	default:
		return testtable.As(n, t)
	}
}

// drawRows returns rows of one partition.
func (h *icebergHistory) drawRows(n int) [][]any {
	rows := make([][]any, n)
	for i := range rows {
		rows[i], h.numRows = []any{h.numRows}, h.numRows+1
		for _, f := range h.Schema.Fields[1:] {
			rows[i] = append(rows[i], h.drawValue(f.Type))
		}
		if h.Spec != nil {
			rows[i][1] = rows[0][1]
		}
	}
	return rows
}

func (h *icebergHistory) change() {
	h.Options = testfile.Options{RowGroupRows: drawOne(h.rng, 0, 30, 70), Default: testfile.ColumnOptions{
		PageValues: 5 + h.rng.IntN(40), Statistics: h.rng.IntN(4) > 0, PageIndex: h.rng.IntN(2) == 0, Encoding: drawOne(h.rng, testfile.Plain, testfile.RLEDictionary),
	}}
	n := h.rng.IntN(12)
	if h.NoBounds = false; n < 4 || len(h.data) == 0 {
		rows := h.drawRows(1 + h.rng.IntN(drawOne(h.rng, 4, 150, 150)))
		h.data = append(h.data, &icebergFile{Entry: h.Append(rows), writtenRows: writtenRows{h.Schema.Fields, rows}, byEquality: map[int]bool{}})
		return
	}
	h.NoBounds = h.rng.IntN(2) == 0
	switch f := drawOne(h.rng, h.data...); {
	case n < 8:
		h.deleteEqual(f)
	case n == 8:
		f.IsRemoved, h.data = true, slices.DeleteFunc(h.data, func(other *icebergFile) bool { return other == f })
	case n == 9 || f.hasVector:
		h.drawPositions(f)
		h.DeleteByVector(f.Entry, f.byPosition...)
		f.hasVector = true
	default:
		positions := map[*testtable.Entry][]uint64{}
		for _, other := range h.data {
			if other == f || isSamePartition(other.Partition, f.Partition) && !other.hasVector && h.rng.IntN(2) == 0 {
				positions[other.Entry] = h.drawPositions(other)
			}
		}
		if e := h.DeletePositions(positions); len(positions) == 1 && h.rng.IntN(2) == 0 {
			e.Record["referenced_data_file"] = f.Record["file_path"]
		}
	}
}

func isSamePartition(a, b testtable.Partition) bool {
	return a.SpecID == b.SpecID && fmt.Sprint(a.Values) == fmt.Sprint(b.Values)
}

func (h *icebergHistory) drawPositions(f *icebergFile) (positions []uint64) {
	for range 1 + h.rng.IntN(len(f.rows)) {
		positions = append(positions, h.rng.Uint64N(uint64(len(f.rows))))
	}
	f.byPosition = append(f.byPosition, positions...)
	return positions
}

// deleteEqual deletes from all partitions, or from that of a file, or from another.
func (h *icebergHistory) deleteEqual(near *icebergFile) {
	rows, fields := h.drawRows(1+h.rng.IntN(3)), h.Schema.Fields
	partition := drawOne(h.rng, testtable.Partition{}, near.Partition, h.PartitionOf(rows[0]))
	for _, row := range rows {
		row[0] = drawOne(h.rng, near.rows...)[0]
	}
	var ids []int32
	var getters []func(row []any) any
	for _, column := range h.rng.Perm(len(fields))[:1+h.rng.IntN(2)] {
		f, get := fields[column], func(row []any) any { return row[column] }
		if f.Type.Kind == vector.KindStruct {
			f = drawOne(h.rng, f.Type.Fields...)
			get = func(row []any) any { parts, _ := row[column].(object); return parts[f.Name] }
		}
		ids, getters = append(ids, f.ID), append(getters, get)
	}
	h.DeleteEqual(partition, ids, rows)
	for _, f := range h.data {
		if f.Sequence > h.Sequence || partition.SpecID != 0 && !isSamePartition(partition, f.Partition) {
			continue
		}
		for i, row := range f.rows {
			row = evolvedRow(row, f.fields, fields)
			f.byEquality[i] = f.byEquality[i] || slices.ContainsFunc(rows, func(deleted []any) bool {
				return !slices.ContainsFunc(getters, func(get func([]any) any) bool { return get(row) != get(deleted) })
			})
		}
	}
}

func (h *icebergHistory) present() knownVersion {
	v := knownVersion{fields: h.Schema.Fields}
	for _, f := range h.data {
		for i, row := range f.rows {
			if !f.byEquality[i] && !slices.Contains(f.byPosition, uint64(i)) {
				v.rows, v.indexes, v.paths = append(v.rows, evolvedRow(row, f.fields, v.fields)), append(v.indexes, []any{int64(i)}), append(v.paths, f.Path)
			}
		}
	}
	return v
}

func TestRandomIcebergHistories(t *testing.T) {
	for seed := range testfile.Seeds(16) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			rng := rand.New(rand.NewPCG(seed, 0))
			h := newIcebergHistory(rng)
			for i := 1; i < len(h.versions) && !t.Failed(); i += 2 {
				s := newSession(t, fmt.Sprint("parqvec.threads=", drawOne(rng, 1, 3)), "spark.sql.files.openCostInBytes=0",
					fmt.Sprint("spark.sql.files.maxPartitionBytes=", drawOne(rng, 2000, 1<<20)),
					fmt.Sprint("spark.sql.parquet.columnarReaderBatchSize=", drawOne(rng, 7, 64, 4096)))
				asOf := drawOne(rng, options{"snapshotId": fmt.Sprint(i + 1)}, asOfTime(testtable.TimeOf(i+1)))
				t.Log(asOf)
				h.versions[i].check(t, rng, h.Files, func(files fstest.MapFS) *scanexec.Frame {
					return load(t, s, files, scanexec.LoadOptions{Options: asOf})
				})
			}
		})
	}
}
