package page

// Size returns the bytes that the current page takes in the file, with its header.
func (r *Reader) Size() int64 { return r.next - r.Offset }

// EncodedHeader lends the current page's header as the file has it, until the reader's next call.
func (r *Reader) EncodedHeader() ([]byte, error) {
	size := int(r.body - r.Offset)
	b, err := r.stream.Bytes(r.Offset, size)
	if err != nil {
		return nil, err
	}
	return b[:size], nil
}
