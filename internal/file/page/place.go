package page

// A Place is a point between two pages of a chunk, to which a reader can return.
type Place struct {
	next, seen int64
	nextPage   int
}

// Before returns the place before the current page, which is a data page.
func (r *Reader) Before() Place {
	return Place{r.Offset, r.seen - int64(r.Header.NumValues), r.nextPage - 1}
}

// After returns the place after the current page, or the start of the chunk if there is none yet.
func (r *Reader) After() Place { return Place{r.next, r.seen, r.nextPage} }

// Return makes Next find the page that follows p.
func (r *Reader) Return(p Place) { r.next, r.seen, r.nextPage = p.next, p.seen, p.nextPage }
