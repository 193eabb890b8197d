package scanexec

import (
	"fmt"
	"slices"

	"github.com/parqvec/parqvec/internal/expr/colpath"
	"github.com/parqvec/parqvec/internal/text/sparktext"
	"github.com/parqvec/parqvec/vector"
)

// An output is a column of a frame: an input, or a part of one.
type output struct {
	field vector.Field
	id    int64

	input sparktext.Column
	path  colpath.Path // from the input down, through structs and lists
	// reshaped says that path passes through a list, or that field keeps only some of the nested fields at the end of path.
	reshaped bool
}

func passedThrough(inputs []sparktext.Column) []output {
	outputs := make([]output, len(inputs))
	for i, input := range inputs {
		outputs[i] = output{field: *input.Field, id: input.ID, input: input}
	}
	return outputs
}

func schemaOf(outputs []output) *vector.Schema {
	fields := make([]vector.Field, len(outputs))
	for i := range outputs {
		fields[i] = outputs[i].field
	}
	return &vector.Schema{Fields: fields}
}

func columnsOf(outputs []output) []sparktext.Column {
	columns := make([]sparktext.Column, len(outputs))
	for i := range outputs {
		columns[i] = sparktext.Column{Field: &outputs[i].field, ID: outputs[i].id}
	}
	return columns
}

// A scope resolves names among outputs.
type scope struct {
	outputs []output
	finder  colpath.Finder
	parts   colpath.Finders
}

func newScope(outputs []output) *scope {
	return &scope{outputs, colpath.Finder{Fields: schemaOf(outputs).Fields}, colpath.Finders{}}
}

// resolve returns the output that a name refers to, and whether that is a nested field rather than a whole column.
func (s *scope) resolve(name string) (o output, isPart bool, err error) {
	path, err := colpath.Parse(name)
	if err != nil {
		return o, false, err
	}
	o, err = s.find(path)
	return o, len(path) > 1, err
}

func (s *scope) find(path colpath.Path) (o output, err error) {
	i, err := s.finder.Find(path, 0)
	if err != nil {
		return o, err
	}
	o = s.outputs[i]
	for depth := 1; depth < len(path); depth++ {
		o.reshaped = o.reshaped || o.field.Type.Kind == vector.KindList
		if o.field, err = s.partOf(o.field, path, depth); err != nil {
			return o, err
		}
		o.path = append(slices.Clip(o.path), o.field.Name)
	}
	return o, nil
}

// partOf returns the field path[depth] of a struct. If the struct is inside lists, the field is wrapped in the same lists.
func (s *scope) partOf(f vector.Field, path colpath.Path, depth int) (vector.Field, error) {
	//exhaustive:ignore a kind without fields fails in Find
	switch f.Type.Kind {
	case vector.KindMap:
		return f, fmt.Errorf("cannot select %v, which passes through a map", path)
	case vector.KindList:
		element, err := s.partOf(f.Type.Fields[0], path, depth)
		f.Name, f.HasID, f.ID, element.Name = element.Name, false, 0, "element"
		f.Type.Fields = []vector.Field{element}
		return f, err
	}
	i, err := s.parts.Among(f.Type.Fields).Find(path, depth)
	if err != nil {
		return f, err
	}
	part := f.Type.Fields[i]
	part.Nullable = part.Nullable || f.Nullable
	return part, nil
}

// selected cuts a field down to the parts that a selection names.
func selected(f vector.Field, s *colpath.Selection) vector.Field {
	if s.Parts != nil {
		all := f.Type.Fields
		f.Type.Fields = nil
		for _, part := range s.Parts {
			f.Type.Fields = append(f.Type.Fields, selected(all[part.Index], part))
		}
	}
	return f
}

// A usage records which fields of a struct, at any depth of lists and map values, a query uses.
type usage struct {
	whole bool
	parts map[string]*usage
}

func (u *usage) at(path ...string) *usage {
	for _, name := range path {
		if u.parts[name] == nil {
			if u.parts == nil {
				u.parts = map[string]*usage{}
			}
			u.parts[name] = new(usage)
		}
		u = u.parts[name]
	}
	return u
}

// add records the use of all the fields that t has.
func (u *usage) add(t *vector.Type) {
	//exhaustive:ignore any other kind is a leaf
	switch t.Kind {
	case vector.KindList, vector.KindMap:
		u.add(&t.Fields[len(t.Fields)-1].Type)
	case vector.KindStruct:
		for i := range t.Fields {
			u.at(t.Fields[i].Name).add(&t.Fields[i].Type)
		}
	default:
		u.whole = true
	}
}

// cut returns t without the fields that are not used. The others keep their order.
func (u *usage) cut(t vector.Type) vector.Type {
	if u.whole {
		return t
	}
	if t.Kind != vector.KindStruct {
		t.Fields = slices.Clone(t.Fields)
		last := &t.Fields[len(t.Fields)-1].Type
		*last = u.cut(*last)
		return t
	}
	var used []vector.Field
	for _, f := range t.Fields {
		if part := u.parts[f.Name]; part != nil {
			f.Type = part.cut(f.Type)
			used = append(used, f)
		}
	}
	t.Fields = used
	return t
}
