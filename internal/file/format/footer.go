package format

import (
	"fmt"
	"math"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/base/limit"
)

// Footer is a file's FileMetaData. Goroutines may share it.
type Footer struct {
	Version      int32
	Schema       []SchemaElement // the tree in depth-first order; never empty
	NumRows      int64           // as stated, which some writers get wrong
	RowGroups    []RowGroup
	KeyValues    []KeyValue
	CreatedBy    string
	ColumnOrders []ColumnOrder // meant to be one for each leaf; often absent
	Encryption   *Encryption   // of a plaintext footer; nil if it names no algorithm
	SpareBytes   int           // bytes after the end of the struct, such as a signature
}

// SchemaElement is a node of the schema: a group or a leaf.
type SchemaElement struct {
	Name        string
	Type        Type
	TypeLength  int32
	Repetition  Repetition
	NumChildren int32 // not negative
	Logical     Logical
	FieldID     int32
	HasFieldID  bool

	// UnknownLogical says that the element has a logical type which Logical cannot express.
	UnknownLogical bool
}

// KeyValue is an entry of a file's own metadata. An absent value is empty.
type KeyValue struct{ Key, Value string }

// RowGroup is a row group whose column chunks are located but not yet decoded.
type RowGroup struct {
	NumRows int64 // not negative

	footer      []byte
	chunkStarts []uint32 // in footer
}

var (
	schemaElementNeeds = []requirement{{4, "name"}}
	rowGroupNeeds      = []requirement{{1, "columns"}, {3, "num_rows"}}
)

// The fewest bytes that hold a struct with the fields it needs.
const (
	minSchemaElementSize = 3
	minRowGroupSize      = 5
)

// ParseFooter decodes the FileMetaData at the start of b, except for its column chunks. The footer keeps
// b, which must not change afterwards.
func ParseFooter(b []byte, limits limit.Limits) (*Footer, error) {
	if uint64(len(b)) > math.MaxUint32 {
		return nil, errs.Corrupt("footer of %d bytes is longer than a file can state", len(b))
	}
	d := footerDecoder{decoder: decoder{b: b}, limits: limits}
	footer := d.footer()
	if d.err != nil {
		return nil, fmt.Errorf("footer: %w", d.err)
	}
	footer.SpareBytes = d.left()
	return footer, nil
}

// A footerDecoder slices the footer's many small strings and arrays from a few allocations.
type footerDecoder struct {
	decoder
	limits      limit.Limits
	text        string   // a copy of the list being decoded, for its strings
	textStart   int      // where text lies in b
	spareStarts []uint32 // room for the chunk positions of later row groups
}

func (d *footerDecoder) footer() *Footer {
	footer := new(Footer)
	var signingKey []byte
	for f := d.next(noField); f != noField; f = d.next(f) {
		switch f {
		case 1<<4 | wireI32:
			footer.Version = d.i32()
		case 2<<4 | wireList:
			footer.Schema = d.schema()
		case 3<<4 | wireI64:
			footer.NumRows = d.i64()
		case 4<<4 | wireList:
			footer.RowGroups = d.rowGroups()
		case 5<<4 | wireList:
			footer.KeyValues = d.keyValues()
		case 6<<4 | wireBinary:
			footer.CreatedBy = string(d.binary())
		case 7<<4 | wireList:
			footer.ColumnOrders = d.columnOrders()
		case 8<<4 | wireStruct:
			footer.Encryption = d.encryptionAlgorithm()
		case 9<<4 | wireBinary:
			signingKey = d.binary()
		default:
			d.skip(f)
		}
	}
	if footer.Encryption != nil {
		footer.Encryption.KeyMetadata = signingKey
	}
	switch {
	case len(footer.Schema) == 0:
		d.fail(errs.Corrupt("the schema is missing or empty"))
	case footer.RowGroups == nil:
		d.fail(errs.Corrupt("the list of row groups is missing"))
	}
	return footer
}

// textList reads the header of a list of structs whose strings are wanted, and
// copies the whole list to text.
func (d *footerDecoder) textList() (count int) {
	start := d.pos
	d.skip(wireList)
	if d.err != nil {
		return 0
	}
	d.text, d.textStart = string(d.b[start:d.pos]), start
	d.pos = start
	count, _ = d.list(wireStruct)
	return count
}

// string reads a string inside the list that textList opened.
func (d *footerDecoder) string() string {
	size := len(d.binary())
	if d.err != nil {
		return ""
	}
	end := d.pos - d.textStart
	return d.text[end-size : end]
}

// fitStructs checks a count of structs that take at least minSize bytes each.
func (d *footerDecoder) fitStructs(count, minSize int, what string) int {
	if count > d.left()/minSize {
		d.fail(errs.Corrupt("%d %s do not fit in %d bytes", count, what, d.left()))
		return 0
	}
	return count
}

func (d *footerDecoder) schema() []SchemaElement {
	count := d.fitStructs(d.textList(), minSchemaElementSize, "schema elements")
	if err := d.limits.Check(limit.Columns, int64(count)-1); err != nil { // less the root
		d.fail(err)
		return nil
	}
	schema := make([]SchemaElement, count)
	for i := range schema {
		d.schemaElement(&schema[i])
		if d.err != nil {
			d.err = fmt.Errorf("schema element %d: %w", i, d.err)
			break
		}
	}
	return schema
}

func (d *footerDecoder) schemaElement(e *SchemaElement) {
	var seen fieldSet
	var precision, scale int32
	convertedType := int32(-1)
	e.Type = NoType
	for f := d.next(noField); f != noField; f = d.next(f) {
		switch f {
		case 1<<4 | wireI32:
			e.Type = typeOf(d.i32())
		case 2<<4 | wireI32:
			e.TypeLength = d.i32()
		case 3<<4 | wireI32:
			e.Repetition = Repetition(d.i32())
		case 4<<4 | wireBinary:
			e.Name = d.string()
			seen.add(f)
		case 5<<4 | wireI32:
			e.NumChildren = d.i32()
		case 6<<4 | wireI32:
			convertedType = d.i32()
		case 7<<4 | wireI32:
			scale = d.i32()
		case 8<<4 | wireI32:
			precision = d.i32()
		case 9<<4 | wireI32:
			e.FieldID, e.HasFieldID = d.i32(), true
		case 10<<4 | wireStruct:
			e.Logical = d.logicalType()
			e.UnknownLogical = e.Logical.Kind == LogicalNone
		default:
			d.skip(f)
		}
	}
	e.Logical = annotation(e.Logical, convertedType, precision, scale)
	d.require(seen, "SchemaElement", schemaElementNeeds)
	d.nonNegative("num_children", int64(e.NumChildren))
}

// rowGroups returns nil only for a list of something else.
func (d *footerDecoder) rowGroups() []RowGroup {
	count, ok := d.list(wireStruct)
	if !ok {
		return nil
	}
	groups := make([]RowGroup, d.fitStructs(count, minRowGroupSize, "row groups"))
	for i := range groups {
		d.rowGroup(&groups[i], len(groups)-i)
		if d.err != nil {
			d.err = fmt.Errorf("row group %d: %w", i, d.err)
			break
		}
	}
	return groups
}

func (d *footerDecoder) rowGroup(g *RowGroup, groupsLeft int) {
	var seen fieldSet
	g.footer = d.b
	for f := d.next(noField); f != noField; f = d.next(f) {
		switch f {
		case 1<<4 | wireList:
			if count, ok := d.list(wireStruct); ok {
				g.chunkStarts = d.locateChunks(count, groupsLeft)
				seen.add(f)
			}
		case 3<<4 | wireI64:
			g.NumRows = d.i64()
			seen.add(f)
		default:
			d.skip(f)
		}
	}
	d.require(seen, "RowGroup", rowGroupNeeds)
	d.nonNegative("num_rows", g.NumRows)
}

// locateChunks skips count column chunks and returns where each starts.
func (d *footerDecoder) locateChunks(count, groupsLeft int) []uint32 {
	if count > len(d.spareStarts) {
		// In a sound file the remaining row groups have as many chunks each.
		d.spareStarts = make([]uint32, min(int64(count)*int64(groupsLeft), int64(d.left())))
	}
	starts := d.spareStarts[:count]
	d.spareStarts = d.spareStarts[count:]
	for i := range starts {
		starts[i] = uint32(d.pos)
		d.skip(wireStruct)
	}
	return starts
}

func (d *footerDecoder) keyValues() []KeyValue {
	count := d.textList()
	if count == 0 {
		return nil
	}
	entries := make([]KeyValue, count)
	for i := range entries {
		for f := d.next(noField); f != noField; f = d.next(f) {
			switch f {
			case 1<<4 | wireBinary:
				entries[i].Key = d.string()
			case 2<<4 | wireBinary:
				entries[i].Value = d.string()
			default:
				d.skip(f)
			}
		}
	}
	return entries
}

func (d *footerDecoder) columnOrders() []ColumnOrder {
	count, _ := d.list(wireStruct)
	if count == 0 {
		return nil
	}
	orders := make([]ColumnOrder, count)
	for i := range orders {
		orders[i] = ColumnOrder(d.unionMember(int8(OrderInt96Timestamp)))
	}
	return orders
}
