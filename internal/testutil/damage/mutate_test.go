package damage

import (
	"bytes"
	"encoding/binary"
	"maps"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
)

// extremeNumber draws a number at the edge of some width, or one close to old.
func extremeNumber(rng *rand.Rand, old int64) int64 {
	switch rng.IntN(6) {
	case 0:
		return old + pick[int64](rng, -1, 1)
	case 1:
		return pick(rng, -old, 2*old, old/2, old+rng.Int64N(65)-32, old+1<<32)
	case 2:
		return rng.Int64N(14) - 1 // enums and bit widths
	case 3:
		return 1<<rng.IntN(64) - rng.Int64N(2)
	default:
		return pick[int64](rng, 1, -1)<<pick(rng, 7, 8, 15, 16, 30, 31, 31, 32, 62, 63) + rng.Int64N(3) - 1
	}
}

// mutateBytes returns a copy of data that differs in one to three places.
func mutateBytes(rng *rand.Rand, data []byte) []byte {
	mutated := slices.Clone(data)
	for left := pick(rng, 1, 1, 1, 2, 3); left > 0 || bytes.Equal(mutated, data); left-- {
		mutated = mutateOnce(rng, mutated)
	}
	return mutated
}

func mutateOnce(rng *rand.Rand, data []byte) []byte {
	if len(data) == 0 {
		return binary.AppendVarint(data, extremeNumber(rng, 0))
	}
	at := rng.IntN(len(data))
	if oneIn(rng, 3) { // headers come first
		at = min(at, rng.IntN(12))
	}
	rest := data[at:]
	span := 1 + rng.IntN(min(len(rest), 1<<rng.IntN(7)))
	piece := slices.Clone(data[rng.IntN(len(data)-span+1):][:span])
	switch rng.IntN(12) {
	case 0, 1, 2:
		rest[0] ^= 1 << rng.IntN(8)
	case 3:
		rest[0] = byte(rng.Uint32())
	case 4:
		number := binary.LittleEndian.AppendUint64(nil, uint64(extremeNumber(rng, int64(rest[0]))))
		copy(rest, number[:pick(rng, 1, 2, 4, 4, 8)])
	case 5:
		old, size := binary.Uvarint(rest)
		return slices.Replace(data, at, at+max(size, 1), binary.AppendUvarint(nil, uint64(extremeNumber(rng, int64(old))))...)
	case 6:
		old, size := binary.Varint(rest)
		return slices.Replace(data, at, at+max(size, 1), binary.AppendVarint(nil, extremeNumber(rng, old))...)
	case 7:
		copy(rest, bytes.Repeat([]byte{pick[byte](rng, 0, 0x80, 0xff)}, span))
	case 8:
		return data[:pick(rng, at, len(data)-1)]
	case 9:
		copy(rest, piece)
	case 10:
		return slices.Insert(data, at, piece...)
	default:
		return slices.Delete(data, at, at+span)
	}
	return data
}

// mutateInPlace keeps the length, so that what follows data stays where its offsets say.
func mutateInPlace(rng *rand.Rand, data []byte) {
	for before := slices.Clone(data); bytes.Equal(data, before); {
		copy(data, mutateBytes(rng, before))
	}
}

// A slot is a field of a Thrift struct, or an element of a list.
type slot struct {
	value any
	set   func(any)
}

func appendSlots(slots []slot, value any) []slot {
	switch v := value.(type) {
	case testfile.Struct:
		for _, id := range slices.Sorted(maps.Keys(v)) {
			slots = appendSlots(append(slots, slot{v[id], func(to any) { v[id] = to }}), v[id])
		}
	case testfile.List:
		for i, element := range v {
			slots = appendSlots(append(slots, slot{element, func(to any) {
				if to != nil { // only a field can be left out
					v[i] = to
				}
			}}), element)
		}
	}
	return slots
}

// mutateThrift changes or drops one to three values, and leaves the encoding sound.
func mutateThrift(rng *rand.Rand, root testfile.Struct) {
	slots := appendSlots(nil, root)
	for range pick(rng, 1, 1, 1, 2, 3) {
		s := pick(rng, slots...)
		if oneIn(rng, 8) {
			s.set(nil)
		} else {
			s.set(mutatedThriftValue(rng, s.value))
		}
	}
}

func mutatedThriftValue(rng *rand.Rand, value any) any {
	switch v := value.(type) {
	case bool:
		return !v
	case int8:
		return int8(extremeNumber(rng, int64(v)))
	case int32:
		return int32(extremeNumber(rng, int64(v)))
	case int64:
		return extremeNumber(rng, v)
	case string:
		return string(mutateBytes(rng, []byte(v)))
	case []byte:
		return mutateBytes(rng, v)
	case testfile.List:
		return mutateList(rng, v)
	case testfile.Struct: // one more field, or another member of a union
		other := maps.Clone(v)
		if len(v) == 1 {
			clear(other)
		}
		other[int16(1+rng.IntN(19))] = pick[any](rng, testfile.Struct{}, true, int32(extremeNumber(rng, 0)), extremeNumber(rng, 0))
		return other
	default:
		return nil
	}
}

// mutateList returns a copy with an element dropped, repeated or moved, or with its end cut off.
func mutateList[L ~[]E, E any](rng *rand.Rand, list L) L {
	if len(list) == 0 {
		return list
	}
	list = slices.Clone(list)
	i, j := rng.IntN(len(list)), rng.IntN(len(list))
	switch rng.IntN(4) {
	case 0:
		return slices.Delete(list, i, i+1)
	case 1:
		return slices.Insert(list, i, list[j])
	case 2:
		list[i], list[j] = list[j], list[i]
		return list
	default:
		return list[:i]
	}
}

var (
	// jsonToken finds numbers and the words of strings, so it also works on JSON within a string.
	jsonToken = regexp.MustCompile(`-?[0-9]+|[A-Za-z_][\w./%-]*`)
	// jsonValue finds the members that have a plain value.
	jsonValue = regexp.MustCompile(`:(?:"[^"\\]*"|[\w.-]+)`)

	oddValues = []string{
		"null", "true", "[]", "{}", "[null]", `""`, "0", "-1", "1.5", "1e999", `"NaN"`, `"../../x"`, `"%"`, `"\ud800"`,
		strconv.FormatUint(math.MaxUint64, 10), strings.Repeat("[", 2000) + strings.Repeat("]", 2000),
	}
)

// A jsonText is one document, or one on each line.
type jsonText struct {
	text           []byte
	tokens, values [][]int
}

func newJSONText(text []byte) jsonText {
	return jsonText{text, jsonToken.FindAllIndex(text, -1), jsonValue.FindAllIndex(text, -1)}
}

// mutated mostly leaves the syntax sound.
func (j jsonText) mutated(rng *rand.Rand) []byte {
	replace := func(start, end int, with []byte) []byte { return slices.Concat(j.text[:start], with, j.text[end:]) }
	token := pick(rng, j.tokens...)
	old := j.text[token[0]:token[1]]
	number, notNumber := strconv.ParseInt(string(old), 10, 64)
	switch way := rng.IntN(10); {
	case way == 0:
		return mutateBytes(rng, j.text)
	case way == 1:
		return bytes.Join(mutateList(rng, bytes.Split(j.text, []byte("\n"))), []byte("\n"))
	case way <= 4:
		value := pick(rng, j.values...)
		return replace(value[0]+1, value[1], []byte(pick(rng, oddValues...)))
	case notNumber == nil:
		return replace(token[0], token[1], strconv.AppendInt(nil, extremeNumber(rng, number), 10))
	case way == 5:
		return replace(token[0], token[1], mutateBytes(rng, old))
	default:
		other := pick(rng, j.tokens...)
		return replace(token[0], token[1], j.text[other[0]:other[1]])
	}
}
