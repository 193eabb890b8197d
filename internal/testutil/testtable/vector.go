package testtable

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"slices"
	"testing/fstest"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
)

// A VectorStorage is a place for a deletion vector.
type VectorStorage int

// ByPrefixedUUID puts the file in a folder, and another vector before it in the file.
const (
	Inline VectorStorage = iota
	ByUUID
	ByPrefixedUUID
	ByPath
	NumVectorStorages
)

// Bitmap returns the magic number and the Roaring bitmap of a deletion vector, and its number of rows.
func Bitmap(positions []uint64) (data []byte, count int64) {
	bitmap := roaring64.BitmapOf(positions...)
	bitmap.RunOptimize()
	return append(binary.LittleEndian.AppendUint32(nil, 1681511377), must(bitmap.ToBytes())...), int64(bitmap.GetCardinality())
}

// Framed returns the result of [Bitmap] as a file has it: between its length and its checksum.
func Framed(bitmap []byte) []byte {
	framed := append(binary.BigEndian.AppendUint32(nil, uint32(len(bitmap))), bitmap...)
	return binary.BigEndian.AppendUint32(framed, crc32.ChecksumIEEE(bitmap))
}

// Z85 encodes data, padded with zeros to a multiple of 4 bytes.
func Z85(data []byte) string {
	const digits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"
	var text []byte
	for group := range slices.Chunk(slices.Concat(data, make([]byte, -len(data)&3)), 4) {
		for unit := uint32(85 * 85 * 85 * 85); unit > 0; unit /= 85 {
			text = append(text, digits[binary.BigEndian.Uint32(group)/unit%85])
		}
	}
	return string(text)
}

func (t *Table) newUUID() (id []byte, text string) {
	t.numNames++
	sum := sha256.Sum256(fmt.Append(nil, t.numNames))
	return sum[:16], fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
}

// storeVector returns the vector's descriptor.
func (t *Table) storeVector(storage VectorStorage, positions []uint64) Object {
	bitmap, count := Bitmap(positions)
	id, text := t.newUUID()
	d := Object{"storageType": "u", "pathOrInlineDv": Z85(id), "sizeInBytes": int32(len(bitmap)), "cardinality": count}
	path, file := "deletion_vector_"+text+".bin", []byte{1}
	switch storage {
	case Inline:
		d["storageType"], d["pathOrInlineDv"] = "i", Z85(bitmap)
		return d
	case ByPrefixedUUID:
		other, _ := Bitmap([]uint64{0})
		path, d["pathOrInlineDv"], file = "ab/"+path, "ab"+Z85(id), append(file, Framed(other)...)
	case ByPath:
		path, d["storageType"], d["pathOrInlineDv"] = "a b/"+path, "p", "a%20b/"+path
	}
	d["offset"] = int32(len(file))
	t.Files[Root+"/"+path] = &fstest.MapFile{Data: append(file, Framed(bitmap)...)}
	return d
}
