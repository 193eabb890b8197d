package adapt

import (
	"encoding/binary"
	"errors"

	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/expr/colpath"
	"github.com/parqvec/parqvec/vector"
)

// A layout says where the wanted columns are in the files of one schema. It holds none of a file's constants.
type layout struct {
	nodes      []node   // for each wanted column; zero for one that is supplied
	paths      []string // to scan
	numScanned int      // the number of top-level columns that the paths select
	rowIndexes bool
}

// An origin says where the values of a wanted field come from.
type origin uint8

const (
	fromFile     origin = iota + 1
	fromConstant        // a supplied value, or null for a missing field
	fromDefault         // a constant within a struct of the file, which is null where that is
	fromRowIndex
	fromChildren // a supplied struct that holds the row index
)

// A node is a wanted field.
type node struct {
	field    *vector.Field
	origin   origin
	children []node       // none under a constant
	value    *column.Data // a constant's one slot

	stored     *vector.Field // in the file
	path       colpath.Path  // of stored, as a scan names it
	position   int           // of stored among its siblings: in the file at first, and then in the scan
	conversion conversion
}

// newLayout matches the request with a file's schema. It looks only at the origins of the constants.
func newLayout(file *vector.Schema, r *Request, constants []*node) (*layout, error) {
	l := &layout{nodes: make([]node, len(r.Schema.Fields))}
	m := matcher{byFieldID: r.ByFieldID, storedNames: r.StoredNames, defaultOf: r.Default, exactNames: r.ExactNames, paths: []string{}}
	columns, lacksIDs := siblings{fields: file.Fields}, r.ByFieldID && !hasAnyID(file.Fields)
	if lacksIDs && r.StoredNames != nil {
		m.byFieldID, m.areNamesExact, lacksIDs = false, true, false
	}
	for i := range l.nodes {
		if constants[i] != nil {
			l.rowIndexes = l.rowIndexes || constants[i].origin == fromChildren
			continue
		}
		n := &l.nodes[i]
		n.field = &r.Schema.Fields[i]
		if lacksIDs && hasAnyID(r.Schema.Fields[i:i+1]) {
			return nil, within(n.field.Name, errors.New("it is to be matched by field id, but the file has no field ids"))
		}
		if err := m.find(n, &columns, nil); err != nil {
			return nil, within(n.field.Name, err)
		}
	}
	scanned, err := colpath.Select(file, m.paths)
	if err != nil {
		return nil, err
	}
	l.paths, l.numScanned = m.paths, len(scanned)
	locate(l.nodes, scanned)
	return l, nil
}

// locate changes the nodes' positions from those in the file to those in a scan that selects only parts.
func locate(nodes []node, parts []*colpath.Selection) {
	if parts == nil {
		return // the whole field is scanned
	}
	positions := make(map[int]int, len(parts))
	for i, part := range parts {
		positions[part.Index] = i
	}
	for i := range nodes {
		if n := &nodes[i]; n.origin == fromFile {
			n.position = positions[n.position]
			locate(n.children, parts[n.position].Parts)
		}
	}
}

// SchemaKey is equal for two schemas only if they are the same.
func SchemaKey(s *vector.Schema) string { return layoutKey(s, nil) }

// layoutKey is equal for two files only if they have the same schema, and the same columns supplied.
func layoutKey(file *vector.Schema, constants []*node) string {
	key := make([]byte, 0, len(constants)+32*len(file.Fields))
	for _, n := range constants {
		if n == nil {
			key = append(key, byte(fromFile))
		} else {
			key = append(key, byte(n.origin))
		}
	}
	for i := range file.Fields {
		key = appendField(key, &file.Fields[i])
	}
	return string(key)
}

// appendField encodes all of a field, so that no other has the same bytes.
func appendField(key []byte, f *vector.Field) []byte {
	t := &f.Type
	key = appendTexts(key, f.Name, t.Zone, string(t.Content), t.CRS, t.Edges)
	key = appendFlags(key, f.Nullable, f.HasID, t.UTC, t.HasNanos, t.Categorical, t.Ordered)
	for _, n := range [...]int64{int64(f.ID), int64(t.Kind), int64(t.Unit), int64(t.Precision), int64(t.Scale), int64(t.Size), int64(len(t.Fields))} {
		key = binary.AppendVarint(key, n)
	}
	for i := range t.Fields {
		key = appendField(key, &t.Fields[i])
	}
	return key
}

func appendTexts(key []byte, texts ...string) []byte {
	key = binary.AppendUvarint(key, uint64(len(texts)))
	for _, text := range texts {
		key = append(binary.AppendUvarint(key, uint64(len(text))), text...)
	}
	return key
}

// appendFlags packs up to eight flags into one byte.
func appendFlags(key []byte, flags ...bool) []byte {
	var bits byte
	for i, flag := range flags {
		if flag {
			bits |= 1 << i
		}
	}
	return append(key, bits)
}
