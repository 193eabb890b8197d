package column

// StringBytes adds up the lengths of the slots from index from on, in the Spans layout. Null slots of a
// kept dictionary count as its first entry.
func (d *Data) StringBytes(from int) (size int64) {
	if !d.Indexed {
		for _, span := range d.Spans()[from:] {
			size += int64(span.Length)
		}
		return size
	}
	entries := d.Dictionary.Spans()
	for _, index := range d.Indices()[from:] {
		size += int64(entries[index].Length)
	}
	return size
}
