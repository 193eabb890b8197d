package testfile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/parqvec/parqvec/vector"
)

const (
	magic = "PAR1"
	// Readers distrust the statistics of a writer whose version they cannot parse.
	defaultCreatedBy = "parqvec-testfile version 1.0.0 (build 0)"
)

// Write returns a file with these rows. A row has a value for each column, in
// the form of [vector.Vector.Value]; a field missing from a struct is null.
func Write(schema *vector.Schema, rows [][]any, opts Options) []byte {
	flat := flatten(nodesOf(schema.Fields), &opts)
	return writeFile(flat, shred(schema.Fields, rows, flat.leaves), len(rows), &opts)
}

// WriteColumns returns a file whose schema has these nodes below its root,
// with a column for each leaf, in depth-first order.
func WriteColumns(schema []Node, columns []Column, opts Options) []byte {
	flat := flatten(schema, &opts)
	if len(columns) != len(flat.leaves) {
		panic(fmt.Sprintf("testfile: %d columns for %d leaves", len(columns), len(flat.leaves)))
	}
	segments, numRows := make([]segment, len(columns)), 0
	for i, column := range columns {
		segments[i] = column.segment(&flat.leaves[i])
		n := segments[i].numRows()
		if i > 0 && n != numRows {
			panic(fmt.Sprintf("testfile: column %q has %d rows, and those before it %d", flat.leaves[i].name(), n, numRows))
		}
		numRows = n
	}
	return writeFile(flat, segments, numRows, &opts)
}

type writer struct {
	opts   *Options
	file   []byte
	chunks []*chunk

	numModules uint64
}

func (w *writer) offset() int64 { return int64(len(w.file)) }

// write returns the place of what it wrote, in the types that metadata gives it.
func (w *writer) write(parts ...[]byte) (offset int64, size int32) {
	offset = w.offset()
	for _, part := range parts {
		w.file = append(w.file, part...)
	}
	return offset, int32(w.offset() - offset)
}

func writeFile(schema *flatSchema, columns []segment, numRows int, opts *Options) []byte {
	w := &writer{opts: opts, file: []byte(magic)}
	var rowGroups List
	for i, size := range rowGroupSizes(numRows, opts) {
		rowGroups = append(rowGroups, w.writeRowGroup(i, size, schema.leaves, columns))
	}
	w.writeBloomFilters()
	w.writePageIndexes()
	w.sealMetadata()

	orders := make(List, len(columns))
	for i := range orders {
		orders[i] = union(1) // TYPE_ORDER
	}
	footer := Struct{
		1: int32(1),                                 // version
		2: schema.elements,                          // schema
		3: int64(numRows),                           // num_rows
		4: rowGroups,                                // row_groups
		6: cmp.Or(opts.CreatedBy, defaultCreatedBy), // created_by
		7: orders,                                   // column_orders
	}
	if len(opts.Metadata) > 0 {
		footer[5] = keyValues(opts.Metadata)
	}
	if opts.BendFooter != nil {
		opts.BendFooter(footer)
	}
	stored, ends := w.sealFooter(footer)
	w.write(stored, le.AppendUint32(nil, uint32(len(stored))), []byte(ends))
	copy(w.file, ends)
	return w.file
}

func rowGroupSizes(numRows int, opts *Options) []int {
	var gap []int
	if opts.EmptyRowGroups {
		gap = []int{0}
	}
	sizes, limit := slices.Clone(gap), cmp.Or(opts.RowGroupRows, numRows)
	for ; numRows > 0; numRows -= limit {
		sizes = append(append(sizes, min(numRows, limit)), gap...)
	}
	return sizes
}

// writeRowGroup takes numRows rows off the front of each column.
func (w *writer) writeRowGroup(index, numRows int, leaves []leaf, columns []segment) Struct {
	var chunks List
	var uncompressedSize int64
	start := w.offset()
	for i := range leaves {
		content := columns[i].cut(columns[i].levelsIn(numRows), leaves[i].maxDef)
		c := w.writeChunk(&leaves[i], index, i, content)
		w.chunks = append(w.chunks, c)
		chunks = append(chunks, c.footer)
		uncompressedSize += c.uncompressedSize
	}
	return Struct{
		1: chunks,             // columns
		2: uncompressedSize,   // total_byte_size
		3: int64(numRows),     // num_rows
		5: start,              // file_offset
		6: w.offset() - start, // total_compressed_size
	}
}

func keyValues(metadata map[string]string) (list List) {
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		list = append(list, Struct{1: key, 2: metadata[key]})
	}
	return list
}
