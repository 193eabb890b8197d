package decode

// PlainBools decodes PLAIN booleans, which take a bit each, lowest bit first:
// the byte 0D is true, false, true, true, and then false four times.
type PlainBools struct {
	src  []byte // from the byte of the next value on
	used int    // bits of src[0] already read
}

// Reset starts on src.
func (d *PlainBools) Reset(src []byte) { *d = PlainBools{src: src} }

// ReadBits decodes the next n values into a bitmap, as [RLE.ReadBits] does.
func (d *PlainBools) ReadBits(dst []uint64, at, n int) (ones int, err error) {
	from := *d
	if err := d.Skip(n); err != nil {
		return 0, err
	}
	if n <= 0 {
		truncateBitmap(dst, at)
		return 0, nil
	}
	return appendPackedBits(dst, at, n, from.src, from.used), nil
}

// Skip passes over the next n values.
func (d *PlainBools) Skip(n int) error {
	if err := checkPackedSize(n, 1, 8*int64(len(d.src))-int64(d.used)); err != nil {
		return err
	}
	end := uint(d.used + max(n, 0))
	d.src, d.used = d.src[end/8:], int(end%8)
	return nil
}
