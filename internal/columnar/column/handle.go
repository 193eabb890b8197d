package column

// A Handle is a batch as users hold it: its data, its schema of type S, and the state of its loan.
// vector.Batch is defined over it, so this module can convert one to the other and users cannot.
type Handle[S any] struct {
	schema *S
	data   *Batch // nil once a loan has ended

	isLent, isClone bool
	generation      uint64
}

// NewHandle returns a handle that is a live view of data.
func NewHandle[S any](schema *S, data *Batch) *Handle[S] {
	return &Handle[S]{schema: schema, data: data}
}

// Schema returns the schema, which stays after a loan has ended.
func (h *Handle[S]) Schema() *S { return h.schema }

// Data returns the storage, or nil if the handle is empty or has expired.
func (h *Handle[S]) Data() *Batch { return h.data }

// IsExpired reports whether the handle was lent, and that loan has ended.
func (h *Handle[S]) IsExpired() bool { return h.data == nil && h.isLent }

// Generation counts the loans that have ended. A view saves it, to detect later that it is stale.
func (h *Handle[S]) Generation() uint64 { return h.generation }

// Lend makes the handle show data until EndLoan.
func (h *Handle[S]) Lend(schema *S, data *Batch) { h.schema, h.data, h.isLent = schema, data, true }

// EndLoan makes the handle expire.
func (h *Handle[S]) EndLoan() {
	h.data = nil
	h.generation++
}

// CloneInto returns a copy of h. That is dst, if dst is empty or an earlier clone. dst may be nil.
func (h *Handle[S]) CloneInto(dst *Handle[S]) *Handle[S] {
	if dst == nil || dst.schema != nil && !dst.isClone {
		dst = new(Handle[S])
	}
	if !dst.isClone {
		dst.data, dst.isClone = new(Batch), true
	}
	if dst != h {
		dst.schema = h.schema
		dst.data.CopyFrom(h.data)
	}
	return dst
}
