package render

import (
	"io"

	"github.com/parqvec/parqvec/internal/base/jsonform"
	"github.com/parqvec/parqvec/vector"
)

// Values writes single values of one vector as JSON.
type Values struct {
	out    jsonform.Output
	column column
	buf    []byte
}

// NewValues returns a writer of v's values, for as long as v is valid.
func NewValues(v vector.Vector, w io.Writer) (*Values, error) {
	values := &Values{out: jsonform.Output{W: w}}
	values.column = newColumn(&values.out, v.Type())
	return values, values.column.bind(v)
}

// Write writes slot i.
func (v *Values) Write(i int) error {
	v.buf = v.out.Flush(v.column.append(v.buf, i))
	return v.out.Err
}
