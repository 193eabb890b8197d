package colread

import (
	"github.com/parqvec/parqvec/decode"
	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/file/format"
)

// decoders holds a decoder for every encoding, so that a new page allocates none.
type decoders struct {
	encoding format.Encoding
	encoded  []byte                         // the page's values
	decoder  interface{ Skip(n int) error } // whichever one is in use

	plain      decode.Plain
	plainBytes decode.PlainBytes
	plainBools decode.PlainBools
	rle        decode.RLE
	rare       *rareDecoders

	chainsPrefixes bool // a DELTA_BYTE_ARRAY page goes on from the last value of the one before
	countsBooleans bool // see quirks.Quirks
}

// rareDecoders are large, so only the columns that need one have them.
type rareDecoders struct {
	delta32     decode.Delta[int32]
	delta64     decode.Delta[int64]
	deltaLength decode.DeltaLengthBytes
	deltaBytes  decode.DeltaBytes
	split       decode.ByteStreamSplit
	alp32       decode.ALP[float32]
	alp64       decode.ALP[float64]
}

// reset starts on the values of a page.
func (v *values) reset(encoding format.Encoding, src []byte) error {
	v.encoding, v.encoded = encoding, src
	switch {
	case usesDictionary(encoding):
		if !v.hasDictionary {
			return errs.Corrupt("a page is dictionary-encoded, but its column chunk has no dictionary")
		}
		if len(src) == 0 {
			return errs.Corrupt("the page ends before its dictionary indices")
		}
		v.decoder = &v.rle
		return v.rle.Reset(src[1:], int(src[0]))
	case encoding == format.RLE && v.physical == format.Boolean:
		return v.resetBooleanRuns(src)
	case encoding != format.Plain:
		return v.resetRare(src)
	case v.physical == format.Boolean:
		v.decoder = &v.plainBools
		v.plainBools.Reset(src)
	case v.physical == format.ByteArray:
		v.decoder = &v.plainBytes
		v.plainBytes.Reset(src)
	default:
		v.decoder = &v.plain
		v.plain.Reset(src, v.storedWidth)
	}
	return nil
}

func (v *values) resetBooleanRuns(src []byte) error {
	v.decoder = &v.rle
	if v.countsBooleans && len(src) >= prefixSize { // the runs end with the page
		return v.rle.Reset(src[prefixSize:], 1)
	}
	runs, _, err := cutPrefixed(src)
	if err != nil {
		return err
	}
	return v.rle.Reset(runs, 1)
}

func (v *values) resetRare(src []byte) error {
	if v.rare == nil {
		v.rare = new(rareDecoders)
		v.rare.deltaBytes.CheckSize, v.rare.deltaBytes.Grow = v.claims.claimStrings, growPooled
	}
	isBytes := v.physical == format.ByteArray || v.physical == format.FixedLenByteArray
	switch {
	case v.encoding == format.ByteStreamSplit && v.storedWidth > 0:
		v.decoder = &v.rare.split
		return v.rare.split.Reset(src, v.storedWidth)
	case v.encoding == format.DeltaBinaryPacked && v.physical == format.Int32:
		v.decoder = &v.rare.delta32
		return v.rare.delta32.Reset(src)
	case v.encoding == format.DeltaBinaryPacked && v.physical == format.Int64:
		v.decoder = &v.rare.delta64
		return v.rare.delta64.Reset(src)
	case v.encoding == format.ALP && v.physical == format.Float:
		v.decoder = &v.rare.alp32
		return v.rare.alp32.Reset(src)
	case v.encoding == format.ALP && v.physical == format.Double:
		v.decoder = &v.rare.alp64
		return v.rare.alp64.Reset(src)
	case v.encoding == format.DeltaLengthByteArray && isBytes:
		v.decoder = &v.rare.deltaLength
		return v.rare.deltaLength.Reset(src)
	case v.encoding == format.DeltaByteArray && isBytes:
		v.decoder = &v.rare.deltaBytes
		if v.chainsPrefixes {
			return v.rare.deltaBytes.Continue(src)
		}
		return v.rare.deltaBytes.Reset(src)
	default:
		return errs.Unsupported("unsupported encoding %v of %v values", v.encoding, v.physical)
	}
}

// readFixed decodes n values of a fixed width in the vector into dst.
func (v *values) readFixed(dst []byte, n int) error {
	switch v.encoding {
	case format.DeltaBinaryPacked, format.ByteStreamSplit, format.ALP:
		if v.convert == nil {
			return v.readStored(dst)
		}
		if int64(n)*int64(v.storedWidth) > int64(len(v.encoded)) && v.encoding == format.ByteStreamSplit {
			return errs.Corrupt("the page has fewer than %d values", n)
		}
		stored := scratchOf[byte](v, n*v.storedWidth)
		if err := v.readStored(stored); err != nil {
			return err
		}
		return v.convert(dst, stored, n)
	case format.Plain:
		if v.physical == format.ByteArray {
			break
		}
		stored, err := v.plain.Next(n)
		if err != nil {
			return err
		}
		return v.convert.apply(dst, stored, n)
	}
	return v.readFixedFromSpans(dst, n)
}

func (v *values) readStored(dst []byte) error {
	switch {
	case v.encoding == format.ByteStreamSplit:
		return v.rare.split.Read(dst)
	case v.physical == format.Float:
		return v.rare.alp32.Read(mem.Cast[float32](dst))
	case v.physical == format.Double:
		return v.rare.alp64.Read(mem.Cast[float64](dst))
	case v.physical == format.Int32:
		return v.rare.delta32.Read(mem.Cast[int32](dst))
	default:
		return v.rare.delta64.Read(mem.Cast[int64](dst))
	}
}

// readFixedFromSpans decodes decimals in byte arrays, and fixed-length values in the delta encodings.
func (v *values) readFixedFromSpans(dst []byte, n int) (err error) {
	spans, bytes := scratchOf[decode.Span](v, n), v.encoded
	if v.encoding == format.DeltaByteArray {
		v.scratchBytes, err = v.rare.deltaBytes.Read(spans, v.scratchBytes[:0])
		bytes = v.scratchBytes
	} else {
		err = v.readSpans(spans)
	}
	if err != nil {
		return err
	}
	width := v.out.Width
	for i, span := range spans {
		if v.storedWidth > 0 && int(span.Length) != v.storedWidth {
			return errs.Corrupt("a value has %d bytes, not the fixed length of %d", span.Length, v.storedWidth)
		}
		if err := v.convert.apply(dst[i*width:][:width], bytes[span.Offset:][:span.Length], 1); err != nil {
			return err
		}
	}
	return nil
}

// readSpans decodes byte arrays that are contiguous in the page.
func (v *values) readSpans(dst []decode.Span) error {
	if v.encoding == format.Plain {
		return v.plainBytes.Read(dst)
	}
	return v.rare.deltaLength.Read(dst)
}

func (v *values) readBools(n int) (err error) {
	at := v.count
	v.count += n
	growBitmap(&v.out.Bits, v.count)
	switch v.encoding {
	case format.Plain:
		_, err = v.plainBools.ReadBits(v.out.Bits, at, n)
	case format.RLE:
		_, err = v.rle.ReadBits(v.out.Bits, at, n)
	default:
		err = v.readDictionaryBools(at, n)
	}
	return err
}
