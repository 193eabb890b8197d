package aggregate

import (
	"bytes"
	"encoding/binary"

	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/vector"
)

// An interner gives each distinct value of a column an id. Null has the id 0.
type interner struct {
	t      *vector.Type
	values *column.Data // by id

	byWord idTable
	byKey  map[string]uint32 // for the types that do not fit in a word

	serial  uint64   // of the last dictionary
	byEntry []uint32 // the id of each of its entries, or 0 until a row uses it

	words        []uint64
	floats       []float64
	key, lastKey []byte
	lastID       uint32
	err          error // the first from storing a value
}

func (in *interner) init(t *vector.Type) (err error) {
	in.t, in.byKey = t, map[string]uint32{}
	if in.values, err = newColumn(t); err == nil {
		in.values.AppendNull()
	}
	return err
}

// intern fills ids with those of the slots of d.
func (in *interner) intern(ids []uint32, d *column.Data) error {
	switch c := classOf(in.t); {
	case d.Nulls == d.Len:
		clear(ids)
	case d.Indexed:
		in.internIndices(ids, d)
	case isWord(in.t):
		in.words = wordsOf(in.words, d, 0)
		in.internWords(ids, d)
	case c == float:
		in.floats, in.words = floatsOf(in.floats, d), in.words[:0]
		for _, x := range in.floats {
			in.words = append(in.words, floatKey(x))
		}
		in.internWords(ids, d)
	default:
		for i := range ids {
			ids[i] = in.idOf(d, i)
		}
	}
	return in.err
}

func (in *interner) internIndices(ids []uint32, d *column.Data) {
	if !isSameDictionary(d.Dictionary, in.serial) {
		in.serial, in.byEntry = d.Dictionary.Serial, mem.Resized(in.byEntry, d.Dictionary.Len)
		clear(in.byEntry)
	}
	byEntry, hasNulls := in.byEntry, d.Nulls > 0
	for i, index := range d.Indices()[:len(ids)] {
		id := byEntry[index]
		if hasNulls && !column.Bit(d.Valid, i) {
			id = 0
		} else if id == 0 {
			id = in.idOf(d.Dictionary, int(index))
			byEntry[index] = id
		}
		ids[i] = id
	}
}

func (in *interner) internWords(ids []uint32, d *column.Data) {
	for i, word := range in.words {
		if d.IsNull(i) {
			ids[i] = 0
		} else {
			ids[i] = in.idOfWord(word, d, i)
		}
	}
}

// idOf returns the id of any one slot.
func (in *interner) idOf(d *column.Data, i int) uint32 {
	switch c := classOf(in.t); {
	case d.IsNull(i):
		return 0
	case c == boolean:
		return in.idOfWord(uint64(bitOf(column.Bit(d.Bits, i))), d, i)
	case c == float:
		return in.idOfWord(floatKey(floatOf(d.Slot(i))), d, i)
	case isWord(in.t):
		var word [8]byte
		copy(word[:], d.Slot(i))
		return in.idOfWord(binary.LittleEndian.Uint64(word[:]), d, i)
	}
	// A partition column or a sorted one repeats its value, which saves the look-up.
	if in.key = appendKey(in.key[:0], in.t, d, i); !bytes.Equal(in.key, in.lastKey) {
		if in.lastID = in.byKey[string(in.key)]; in.lastID == 0 {
			in.lastID = in.store(d, i)
			in.byKey[string(in.key)] = in.lastID
		}
		in.key, in.lastKey = in.lastKey, in.key
	}
	return in.lastID
}

func (in *interner) idOfWord(word uint64, d *column.Data, i int) uint32 {
	slot := in.byWord.find(word)
	if slot.id == 0 {
		slot.id = in.store(d, i)
	}
	return slot.id
}

func (in *interner) store(d *column.Data, i int) (id uint32) {
	id = uint32(in.values.Len)
	if in.err == nil {
		in.err = in.values.AppendSlot(d, i)
	}
	return id
}
