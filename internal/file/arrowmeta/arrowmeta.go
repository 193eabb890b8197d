// Package arrowmeta reads what a footer's ARROW:schema says beyond the Parquet schema:
// durations, time zones, categoricals and the lengths of fixed-size lists.
//
// The value is an Arrow IPC message in base64. It is walked in step with the
// Parquet schema, whose size thus bounds the work, wherever its offsets point.
package arrowmeta

import (
	"math"
	"strings"
	"time"

	"github.com/parqvec/parqvec/vector"
)

// Key is the footer's key for the schema.
const Key = "ARROW:schema"

// The numbers of fields in the tables of Arrow's Message.fbs and Schema.fbs.
const (
	messageHeaderType, messageHeader                 = 1, 2
	schemaFields                                     = 1
	fieldName, fieldTypeType, fieldType              = 0, 2, 3
	fieldDictionary, fieldChildren                   = 4, 5
	dictionaryIsOrdered                              = 2
	timestampZone, durationUnit, fixedSizeListLength = 1, 0, 0
)

// The members of their unions.
const (
	schemaHeader = 1

	binaryType, largeBinaryType, binaryViewType = 4, 19, 23
	utf8Type, largeUTF8Type, utf8ViewType       = 5, 20, 24
	listType, largeListType                     = 12, 21
	listViewType, largeListViewType             = 25, 26
	timestampType, durationType                 = 10, 18
	structType, fixedSizeListType, mapType      = 13, 16, 17
)

var units = [...]time.Duration{time.Second, time.Millisecond, time.Microsecond, time.Nanosecond}

const (
	defaultDurationUnit = 1
	maxZoneLength       = 64
)

// Refine adds what the encoded Arrow schema says to the types of a file's columns. It changes nothing if
// that schema is unreadable, and skips the columns whose types it contradicts.
func Refine(columns []vector.Field, encoded string) {
	w := walker{buffer: buffer{text: encoded}}
	root := int64(4) // after the length, which follows a marker since Arrow 0.15
	if w.uint32(0) == math.MaxUint32 {
		root += 4
	}
	if header := w.tableAt(root); header.byteField(messageHeaderType) == schemaHeader {
		schema, _ := header.tableField(messageHeader)
		w.members(columns, schema, schemaFields)
	}
	if w.damaged {
		return
	}
	for _, change := range w.changes {
		change()
	}
}

// A walker collects changes, which are applied only if the whole walk finds no damage.
type walker struct {
	buffer
	changes []func()
}

// members pairs the fields of a struct by position, if their names agree. A program
// that renames, drops or moves columns may copy the metadata of its input unchanged.
func (w *walker) members(fields []vector.Field, parent table, children int64) {
	first, count := parent.vectorField(children)
	if count != int64(len(fields)) {
		return
	}
	numChanges := len(w.changes)
	for i := range fields {
		w.field(&fields[i].Type, first+4*int64(i))
	}
	for i := 0; i < len(fields) && len(w.changes) > numChanges; i++ {
		if name := fields[i].Name; w.tableAt(first+4*int64(i)).stringField(fieldName, len(name)) != name {
			w.changes = w.changes[:numChanges]
		}
	}
}

// parts pairs the element of a list, or the key and value of a map, whose names vary with the writer.
func (w *walker) parts(fields []vector.Field, parent table) {
	first, count := parent.vectorField(fieldChildren)
	for i := 0; i < len(fields) && count == int64(len(fields)); i++ {
		w.field(&fields[i].Type, first+4*int64(i))
	}
}

var refinable = [256]bool{
	vector.KindInt64: true, vector.KindTimestamp: true, vector.KindString: true, vector.KindBinary: true,
	vector.KindList: true, vector.KindMap: true, vector.KindStruct: true,
}

// field refines t by an Arrow field. at is the position of the offset to the field's table.
func (w *walker) field(t *vector.Type, at int64) {
	if !refinable[t.Kind] || t.Content == vector.ContentNull {
		return
	}
	field := w.tableAt(at)
	switch field.byteField(fieldTypeType) {
	case durationType:
		w.duration(t, field)
	case timestampType:
		w.zone(t, field)
	case binaryType, largeBinaryType, binaryViewType, utf8Type, largeUTF8Type, utf8ViewType:
		w.categories(t, field)
	case listType, largeListType, listViewType, largeListViewType, fixedSizeListType:
		w.list(t, field)
	case mapType:
		if entries, count := field.vectorField(fieldChildren); t.Kind == vector.KindMap && count == 1 {
			w.parts(t.Fields, w.tableAt(entries))
		}
	case structType:
		if t.Kind == vector.KindStruct {
			w.members(t.Fields, field, fieldChildren)
		}
	}
}

func (w *walker) duration(t *vector.Type, field table) {
	details, found := field.tableField(fieldType)
	if unit := details.shortField(durationUnit, defaultDurationUnit); found && t.Kind == vector.KindInt64 && unit < int64(len(units)) {
		w.changes = append(w.changes, func() { t.Kind, t.Unit = vector.KindDuration, units[unit] })
	}
}

func (w *walker) zone(t *vector.Type, field table) {
	details, _ := field.tableField(fieldType)
	zone := details.stringField(timestampZone, maxZoneLength)
	if t.Kind == vector.KindTimestamp && t.UTC && isZoneName(zone) && zone != "UTC" {
		w.changes = append(w.changes, func() { t.Zone = zone })
	}
}

func isZoneName(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(c rune) bool { return c <= ' ' || c > '~' })
}

// categories marks a dictionary-encoded field as categorical. As in pyarrow, this applies only to byte
// arrays: writers keep the categories of no other type.
func (w *walker) categories(t *vector.Type, field table) {
	if dictionary, found := field.tableField(fieldDictionary); found && (t.Kind == vector.KindString || t.Kind == vector.KindBinary) {
		ordered := dictionary.byteField(dictionaryIsOrdered) != 0
		w.changes = append(w.changes, func() { t.Categorical, t.Ordered = true, ordered })
	}
}

func (w *walker) list(t *vector.Type, field table) {
	if t.Kind != vector.KindList {
		return
	}
	if field.byteField(fieldTypeType) == fixedSizeListType {
		details, _ := field.tableField(fieldType)
		size := max(0, int(details.intField(fixedSizeListLength)))
		w.changes = append(w.changes, func() { t.Size = size })
	}
	w.parts(t.Fields, field)
}
