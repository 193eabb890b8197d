package variantshred

import (
	"bytes"

	"github.com/parqvec/parqvec/decode"
	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/base/limit"
	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/columnar/variantenc"
	"github.com/parqvec/parqvec/internal/file/schema"
)

// An Assembler turns each batch of a variant's stored group into one of variants.
type Assembler struct {
	// Out holds the variants from one Assemble until the stored batch changes.
	Out column.Data
	// ErrorColumn is the leaf column that the last error is about.
	ErrorColumn int

	stored, metadata *column.Data
	metadataLeaf     int
	root             *pair
	keys             map[string]int // a number for each shredded name
	planErr          error

	// These are derived from the metadata of the current row.
	current []byte
	checker variantenc.Checker
	ids     []int // of each shredded name, or -1

	built  column.Data // the assembled values, unless the stored ones are used in place
	parts  []variantenc.Part
	budget *limit.Budget
	claim  limit.Claim
}

// New returns the assembler for a group, whose batches will be in stored, and whose first leaf is given.
func New(group *schema.Node, stored *column.Data, firstLeaf int, budget *limit.Budget) *Assembler {
	a := &Assembler{ErrorColumn: firstLeaf, stored: stored, keys: map[string]int{}, budget: budget}
	a.built = column.Data{Layout: column.Spans, Width: column.SpanWidth}
	a.Out = column.Data{Layout: column.Struct, Children: []*column.Data{&a.built, &a.built}}
	a.root, a.planErr = a.plan(group, stored, 0)
	if a.planErr == nil && a.metadata == nil {
		a.planErr = errs.Corrupt("a variant has no metadata column")
	}
	a.ids = make([]int, len(a.keys))
	return a
}

// Release gives the assembler's memory to the pool.
func (a *Assembler) Release() {
	mem.Put(&a.built.Values)
	mem.Put(&a.built.Bytes)
	a.claim.Drop()
}

// Size returns the bytes of the values that the last Assemble had to build.
func (a *Assembler) Size() int64 { return int64(len(a.built.Bytes)) }

// Assemble checks the stored batch, and fills Out. Values that are not shredded stay where they
// are, unless they need sorting: other programs find an object's fields by binary search.
func (a *Assembler) Assemble() error {
	if a.planErr != nil {
		return a.planErr
	}
	if values := a.root.value; a.root.typed == nil && values != nil && values.Nulls == a.stored.Nulls && !a.checker.Unsorted {
		if err := a.assemble(true); err != nil || !a.checker.Unsorted {
			return err
		}
	}
	return a.assemble(false)
}

func (a *Assembler) assemble(inPlace bool) error {
	stored, values := a.stored, a.root.value
	if !inPlace {
		values = &a.built
		values.Len, values.Nulls, values.Valid, values.Bytes = stored.Len, stored.Nulls, stored.Valid, values.Bytes[:0]
		mem.Reuse(&values.Values, stored.Len*column.SpanWidth)
		clear(values.Values)
	}
	a.Out.Len, a.Out.Nulls, a.Out.Valid = stored.Len, stored.Nulls, stored.Valid
	a.Out.Children[column.VariantMetadata], a.Out.Children[column.VariantValue] = a.metadata, values
	a.current, a.parts = nil, a.parts[:0]
	for i := range stored.Len {
		if stored.IsNull(i) {
			continue
		}
		err := a.useMetadata(a.metadata.Slot(i))
		switch {
		case err != nil:
		case inPlace:
			err = a.check(a.root, values.Slot(i), 0)
		default:
			start := len(values.Bytes)
			err = a.appendRequired(a.root, i, 0)
			values.Spans()[i] = decode.Span{Offset: uint32(start), Length: uint32(len(values.Bytes) - start)}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// useMetadata switches to a row's metadata. That is cheap if it equals the previous row's, as it usually does.
func (a *Assembler) useMetadata(metadata []byte) (err error) {
	if len(a.current) > 0 && bytes.Equal(metadata, a.current) {
		return nil
	}
	if a.checker.Names, err = variantenc.ParseNames(metadata); err != nil {
		a.ErrorColumn = a.metadataLeaf
		return err
	}
	a.current = metadata
	for key := range a.ids {
		a.ids[key] = -1
	}
	for id := 0; id < a.checker.Names.Len() && len(a.ids) > 0; id++ {
		if key, isShredded := a.keys[string(a.checker.Names.At(id))]; isShredded {
			a.ids[key] = id
		}
	}
	return nil
}

func (a *Assembler) check(p *pair, value variantenc.Value, depth int) error {
	a.ErrorColumn = p.leaf
	return a.checker.Check(value, depth)
}

func (a *Assembler) corrupt(p *pair, format string, args ...any) error {
	a.ErrorColumn = p.leaf
	return errs.Corrupt(format, args...)
}
