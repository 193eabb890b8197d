package variantenc

import "github.com/parqvec/parqvec/internal/base/errs"

const version = 1

// numbers is an array of unsigned little-endian integers of 1 to 4 bytes.
type numbers struct {
	bytes []byte
	width int
}

func (n numbers) at(i int) int64 {
	if n.width == 1 {
		return int64(n.bytes[i])
	}
	var x int64
	for shift, b := range n.bytes[i*n.width:][:n.width] {
		x |= int64(b) << (8 * shift)
	}
	return x
}

// Names is the dictionary in a variant's metadata.
type Names struct {
	count   int
	offsets numbers
	text    []byte
}

// ParseNames checks metadata.
func ParseNames(metadata []byte) (Names, error) {
	if len(metadata) > 0 && metadata[0]&15 != version {
		return Names{}, errs.Unsupported("variant metadata has the unsupported version %d", metadata[0]&15)
	}
	names, ok := viewNames(metadata)
	var start int64
	for id := 0; ok && id <= names.count && names.count > 0; id++ {
		end := names.offsets.at(id)
		ok, start = start <= end && end <= int64(len(names.text)), end
	}
	if !ok {
		return Names{}, errs.Corrupt("the names of variant metadata do not lie within its %d bytes", len(metadata))
	}
	return names, nil
}

// NamesOf returns the dictionary in metadata that has been checked.
func NamesOf(metadata []byte) Names {
	names, _ := viewNames(metadata)
	return names
}

func viewNames(metadata []byte) (_ Names, ok bool) {
	if len(metadata) == 0 || len(metadata) < 2+int(metadata[0]>>6) {
		return Names{}, false
	}
	width := 1 + int(metadata[0]>>6)
	count, rest := numbers{metadata[1:], width}.at(0), metadata[1+width:]
	size := (count + 1) * int64(width)
	if size > int64(len(rest)) {
		return Names{}, count == 0 // the specification's own examples omit the offsets of an empty dictionary
	}
	return Names{int(count), numbers{rest[:size], width}, rest[size:]}, true
}

// Len returns the number of names.
func (n Names) Len() int { return n.count }

// At lends the name with that id.
func (n Names) At(id int) []byte { return n.text[n.offsets.at(id):n.offsets.at(id+1)] }
