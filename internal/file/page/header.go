package page

// Size returns the bytes that the current page takes in the file, with its header.
func (r *Reader) Size() int64 { return r.next - r.Offset }

// EncodedHeader lends the current page's header as Thrift, until the reader's next call.
func (r *Reader) EncodedHeader() ([]byte, error) {
	if r.chunk.Cipher == nil {
		return r.storedHeader()
	}
	plain, _, err := r.decryptHeader(r.nextPage - 1)
	return plain, err
}

func (r *Reader) storedHeader() ([]byte, error) {
	size := int(r.body - r.Offset)
	b, err := r.stream.Bytes(r.Offset, size)
	if err != nil {
		return nil, err
	}
	return b[:size], nil
}
