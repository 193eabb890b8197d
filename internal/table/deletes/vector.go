package deletes

import (
	"bytes"
	"context"
	"encoding/binary"
	"hash/crc32"
	"io"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/base/limit"
	"github.com/parqvec/parqvec/internal/file/fetch"
	"github.com/parqvec/parqvec/scanexec/storage"
)

// A Vector is a deletion vector, as Delta and Iceberg share it. In a file it is laid out so:
//
//	length   4 bytes, big-endian, of the next two
//	magic    4 bytes
//	bitmap   a count of 8 bytes, and that many 32-bit Roaring bitmaps, each after its high 32 bits
//	CRC-32   4 bytes, big-endian, of the magic and the bitmap
type Vector struct {
	Path   string `json:"path,omitempty"`
	Offset int64  `json:"offset,omitempty"` // of the length
	Length int64  `json:"length,omitempty"`
	// Inline has the magic and the bitmap, in place of a file.
	Inline []byte `json:"inline,omitempty"`
	// Count is the number of rows that the log says it deletes.
	Count int64 `json:"count"`
}

const (
	vectorMagic = "\xd1\xd3\x39\x64"
	// FramingBytes is the size of a stored vector's length and checksum.
	FramingBytes = 8
	// maxUncheckedBytes is the most that is allocated on the log's word, without a request for the size of the file.
	maxUncheckedBytes = 1 << 20
)

func (v *Vector) place() string {
	if v.Path == "" {
		return ""
	}
	return " in " + v.Path
}

func (v *Vector) addTo(ctx context.Context, p *Positions, files storage.FS) (err error) {
	data := v.Inline
	if v.Path != "" {
		if data, err = v.read(ctx, files, p.limits); err != nil {
			return err
		}
	}
	bitmap, isPortable := bytes.CutPrefix(data, []byte(vectorMagic))
	if !isPortable {
		return errs.Corrupt("it is not a Roaring bitmap in the portable format")
	}
	count, err := p.addRoaring(&cursor{data: bitmap})
	if err == nil && count != v.Count {
		return errs.Corrupt("it deletes %d rows, but the log says %d", count, v.Count)
	}
	return err
}

func (v *Vector) read(ctx context.Context, files storage.FS, limits limit.Limits) ([]byte, error) {
	if v.Offset < 0 || v.Length < 0 || v.Length > 1<<31-1-FramingBytes {
		return nil, errs.Corrupt("it cannot have %d bytes at byte %d", v.Length, v.Offset)
	}
	if err := limits.Check(limit.LogBytes, v.Length); err != nil {
		return nil, err
	}
	if v.Length > maxUncheckedBytes {
		entry, err := files.Stat(ctx, v.Path)
		if err != nil {
			return nil, err
		}
		if v.Length+FramingBytes > entry.Size-v.Offset {
			return nil, errs.Corrupt("a file of %d bytes cannot have %d at byte %d", entry.Size, v.Length, v.Offset)
		}
	}
	source, err := files.Open(ctx, v.Path, "")
	if err != nil {
		return nil, err
	}
	if closer, ok := source.(io.Closer); ok {
		defer closer.Close()
	}
	framed := make([]byte, v.Length+FramingBytes)
	if err := fetch.ReadFull(ctx, source, framed, v.Offset); err != nil {
		return nil, err
	}
	data := framed[4:][:v.Length]
	if length := binary.BigEndian.Uint32(framed); int64(length) != v.Length {
		return nil, errs.Corrupt("it has %d bytes, but the log says %d", length, v.Length)
	}
	if crc32.ChecksumIEEE(data) != binary.BigEndian.Uint32(framed[4+v.Length:]) {
		return nil, errs.Corrupt("checksum mismatch")
	}
	return data, nil
}
