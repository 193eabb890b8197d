package delta

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/table/deletes"
	"github.com/parqvec/parqvec/internal/table/lake"
)

// A descriptor says where a deletion vector is.
type descriptor struct {
	StorageType    string `json:"storageType"`
	PathOrInlineDV string `json:"pathOrInlineDv"`
	Offset         *int64 `json:"offset"`
	SizeInBytes    int64  `json:"sizeInBytes"`
	Cardinality    int64  `json:"cardinality"`
}

// id tells the vectors of one data file apart. d may be nil.
func (d *descriptor) id() string {
	switch {
	case d == nil:
		return ""
	case d.Offset == nil:
		return d.StorageType + d.PathOrInlineDV
	default:
		return fmt.Sprint(d.StorageType, d.PathOrInlineDV, "@", *d.Offset)
	}
}

func (d *descriptor) resolve(root lake.Root) (*deletes.Vector, error) {
	var name string
	var err error
	switch d.StorageType {
	case "i":
		data, err := decodeZ85(d.PathOrInlineDV)
		if err != nil || d.SizeInBytes < 0 || d.SizeInBytes > int64(len(data)) {
			return nil, errs.Corrupt("its inline deletion vector is not %d bytes in Z85", d.SizeInBytes)
		}
		return &deletes.Vector{Inline: data[:d.SizeInBytes], Count: d.Cardinality}, nil
	case "u":
		name, err = nameByUUID(d.PathOrInlineDV)
	case "p":
		name, err = lake.Unescape(d.PathOrInlineDV)
	default:
		err = errs.Unsupported("a deletion vector of the storage type %q", d.StorageType)
	}
	if err != nil {
		return nil, err
	}
	v := &deletes.Vector{Offset: 1, Length: d.SizeInBytes, Count: d.Cardinality} // a byte for the version comes first
	if d.Offset != nil {
		v.Offset = *d.Offset
	}
	v.Path, err = root.Resolve(name)
	return v, err
}

// nameByUUID takes a folder, which may be empty, and a UUID in Z85.
func nameByUUID(text string) (string, error) {
	const uuidCharacters = 20
	at := max(len(text)-uuidCharacters, 0)
	id, err := decodeZ85(text[at:])
	if err != nil || len(id) != 16 {
		return "", errs.Corrupt("the deletion vector %q has no UUID in Z85", text)
	}
	name := fmt.Sprintf("deletion_vector_%x-%x-%x-%x-%x.bin", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
	if at > 0 {
		name = text[:at] + "/" + name
	}
	return name, nil
}

const z85Digits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"

var errNotZ85 = errs.Corrupt("the text is not Z85")

// decodeZ85 makes 4 bytes of each 5 digits.
func decodeZ85(text string) (data []byte, err error) {
	if len(text)%5 != 0 {
		return nil, errNotZ85
	}
	for ; text != ""; text = text[5:] {
		var word int64
		for _, c := range []byte(text[:5]) {
			digit := strings.IndexByte(z85Digits, c)
			word = 85*word + int64(digit)
			if digit < 0 || word > math.MaxUint32 {
				return nil, errNotZ85
			}
		}
		data = binary.BigEndian.AppendUint32(data, uint32(word))
	}
	return data, nil
}
