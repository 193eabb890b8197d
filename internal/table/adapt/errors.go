package adapt

import (
	"errors"
	"fmt"

	"github.com/parqvec/parqvec/internal/expr/colpath"
	"github.com/parqvec/parqvec/vector"
)

// A fieldError is an error in one field. Each enclosing field prepends its name to the path.
type fieldError struct {
	path colpath.Path
	err  error
}

func (e *fieldError) Error() string { return fmt.Sprintf("column %v: %v", e.path, e.err) }

func (e *fieldError) Unwrap() error { return e.err }

func within(name string, err error) error {
	if inner, ok := errors.AsType[*fieldError](err); ok {
		return &fieldError{append(colpath.Path{name}, inner.path...), inner.err}
	}
	return &fieldError{colpath.Path{name}, err}
}

func ambiguous(a, b *vector.Field) error {
	return fmt.Errorf("it is ambiguous: both %q and %q match", a.Name, b.Name)
}
