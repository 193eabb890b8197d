package adapt

import "github.com/parqvec/parqvec/vector"

// Lacking returns the wanted field with an id if the file does not store it, and otherwise nil.
func (p *Plan) Lacking(id int32) *vector.Field {
	for i := range p.schema.Fields {
		if field := p.column(i).lacking(id); field != nil {
			return field
		}
	}
	return nil
}

func (n *node) lacking(id int32) *vector.Field {
	if n.origin != fromFile {
		return fieldWithID(n.field, id)
	}
	for i := range n.children {
		if field := n.children[i].lacking(id); field != nil {
			return field
		}
	}
	return nil
}

func fieldWithID(f *vector.Field, id int32) *vector.Field {
	if f.ID == id {
		return f
	}
	for i := range f.Type.Fields {
		if found := fieldWithID(&f.Type.Fields[i], id); found != nil {
			return found
		}
	}
	return nil
}
