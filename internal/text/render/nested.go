package render

import (
	"errors"

	"github.com/parqvec/parqvec/internal/base/jsonform"
	"github.com/parqvec/parqvec/vector"
)

// An object encodes rows and structs.
type object struct {
	members []member
}

type member struct {
	prefix literal // a comma unless it is the first, the quoted name and a colon
	column
}

// A literal is a fixed text. A short one is copied as a whole array, which avoids a call to memmove.
type literal struct {
	text   string
	padded [32]byte
}

func newLiteral(text string) literal {
	l := literal{text: text}
	copy(l.padded[:], text)
	return l
}

func (l *literal) appendTo(buf []byte) []byte {
	if len(l.text) > len(l.padded) || cap(buf)-len(buf) < len(l.padded) {
		return append(buf, l.text...)
	}
	*(*[32]byte)(buf[len(buf):cap(buf)]) = l.padded
	return buf[:len(buf)+len(l.text)]
}

func newObject(out *jsonform.Output, fields []vector.Field) object {
	members := make([]member, len(fields))
	for i, field := range fields {
		prefix := jsonform.Quote(field.Name) + ":"
		if i > 0 {
			prefix = "," + prefix
		}
		members[i] = member{newLiteral(prefix), newColumn(out, field.Type)}
	}
	return object{members}
}

func (o *object) bind(v vector.Vector) error {
	for i := range o.members {
		field, err := v.Field(i)
		if err != nil {
			return err
		}
		if err := o.members[i].bind(field); err != nil {
			return err
		}
	}
	return nil
}

func (o *object) append(buf []byte, i int) []byte {
	buf = append(buf, '{')
	for j := range o.members {
		m := &o.members[j]
		buf = m.prefix.appendTo(buf)
		if m.isPlain {
			buf = m.values.append(buf, i)
		} else {
			buf = m.append(buf, i)
		}
	}
	return append(buf, '}')
}

func (o *object) appendMember(buf []byte, i, member int) []byte {
	m := &o.members[member]
	if m.isPlain {
		return m.values.append(m.prefix.appendTo(buf), i)
	}
	return m.append(m.prefix.appendTo(buf), i)
}

type lists struct {
	out      *jsonform.Output
	offsets  []int32
	elements column
}

func (l *lists) bind(v vector.Vector) error {
	offsets, elements, err := v.List()
	if err != nil {
		return err
	}
	l.offsets = offsets
	return l.elements.bind(elements)
}

func (l *lists) append(buf []byte, i int) []byte {
	buf = append(buf, '[')
	start, end := int(l.offsets[i]), int(l.offsets[i+1])
	for j := start; j < end; j++ {
		if j > start {
			buf = append(buf, ',')
		}
		buf = l.out.Spill(l.elements.append(buf, j))
	}
	return append(buf, ']')
}

// A mapForm is the punctuation of a map.
type mapForm struct {
	open, beforeKey, beforeValue, afterValue, close string
}

var (
	objectForm  = mapForm{open: "{", beforeValue: ":", close: "}"}
	entriesForm = mapForm{open: "[", beforeKey: `{"key":`, beforeValue: `,"value":`, afterValue: "}", close: "]"}
)

type maps struct {
	out          *jsonform.Output
	stringKeys   bool
	offsets      []int32
	keys, values column
}

func newMaps(out *jsonform.Output, key, value vector.Type) *maps {
	return &maps{
		out:        out,
		stringKeys: key.Kind == vector.KindString,
		keys:       newColumn(out, key),
		values:     newColumn(out, value),
	}
}

func (m *maps) bind(v vector.Vector) error {
	offsets, keys, values, err := v.Map()
	if err != nil {
		return err
	}
	m.offsets = offsets
	return errors.Join(m.keys.bind(keys), m.values.bind(values))
}

func (m *maps) append(buf []byte, i int) []byte {
	start, end := int(m.offsets[i]), int(m.offsets[i+1])
	form := m.formOf(start, end)
	buf = append(buf, form.open...)
	for j := start; j < end; j++ {
		if j > start {
			buf = append(buf, ',')
		}
		buf = m.keys.append(append(buf, form.beforeKey...), j)
		buf = m.values.append(append(buf, form.beforeValue...), j)
		buf = m.out.Spill(append(buf, form.afterValue...))
	}
	return append(buf, form.close...)
}

// formOf picks an object where JSON allows one: every key is a string, and so not null.
func (m *maps) formOf(start, end int) *mapForm {
	if !m.stringKeys {
		return &entriesForm
	}
	for j := start; j < end; j++ {
		if m.keys.isNull(j) {
			return &entriesForm
		}
	}
	return &objectForm
}
