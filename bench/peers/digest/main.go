// Command digest prints a SHA-256 of every stream of values in a file, as parqvec reads
// it. check_values.py works out the same digests with pyarrow.
//
//	digest [-threads N] FILE
//
// A column, or a part of a nested one, has up to three streams: a byte for each slot that
// says if it is valid, the 32-bit lengths of the valid slots, and their little-endian values.
package main

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"flag"
	"fmt"
	"hash"
	"log"
	"os"

	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

func main() {
	log.SetFlags(0)
	threads := flag.Int("threads", 1, "goroutines that decode")
	flag.Parse()
	if err := printDigests(flag.Arg(0), *threads); err != nil {
		log.Fatal(err)
	}
}

func printDigests(path string, threads int) error {
	f, err := reader.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	all := streams{}
	for batch, err := range f.Batches(context.Background(), reader.Options{Threads: threads}) {
		if err != nil {
			return err
		}
		rows := appendRange(nil, 0, batch.NumRows())
		for i := range batch.NumColumns() {
			if err := all.add(batch.Column(i).Name(), batch.Column(i), rows); err != nil {
				return err
			}
		}
	}
	sums := map[string]string{}
	for name, h := range all {
		sums[name] = hex.EncodeToString(h.Sum(nil))
	}
	return json.NewEncoder(os.Stdout).Encode(sums)
}

type streams map[string]hash.Hash

func (s streams) write(name string, values any) error {
	if s[name] == nil {
		s[name] = sha256.New()
	}
	return binary.Write(s[name], binary.LittleEndian, values)
}

// add takes in the given slots of v.
func (s streams) add(name string, v vector.Vector, slots []int) error {
	flags := make([]bool, len(slots))
	var valid []int
	for i, slot := range slots {
		flags[i] = !v.IsNull(slot)
		if flags[i] {
			valid = append(valid, slot)
		}
	}
	if err := s.write(name+" validity", flags); err != nil {
		return err
	}
	//exhaustive:ignore scalars fails on a kind that it does not know
	switch v.Type().Kind {
	case vector.KindStruct:
		return s.addFields(name, v, valid)
	case vector.KindList:
		offsets, elements, err := v.List()
		if err != nil {
			return err
		}
		return s.addEntries(name, offsets, valid, elements)
	case vector.KindMap:
		offsets, keys, values, err := v.Map()
		if err != nil {
			return err
		}
		return s.addEntries(name, offsets, valid, keys, values)
	case vector.KindString, vector.KindBinary:
		return s.addStrings(name, v, valid)
	default:
		values, err := scalars(v, valid)
		if err != nil {
			return err
		}
		return s.write(name+" values", values)
	}
}

func (s streams) addFields(name string, v vector.Vector, slots []int) error {
	for i := range v.Type().Fields {
		field, err := v.Field(i)
		if err != nil {
			return err
		}
		if err := s.add(fmt.Sprint(name, ".", i), field, slots); err != nil {
			return err
		}
	}
	return nil
}

func (s streams) addEntries(name string, offsets []int32, slots []int, parts ...vector.Vector) error {
	var entries []int
	for _, slot := range slots {
		entries = appendRange(entries, int(offsets[slot]), int(offsets[slot+1]))
	}
	for i, part := range parts {
		if err := s.add(fmt.Sprint(name, ".", i), part, entries); err != nil {
			return err
		}
	}
	return s.write(name+" lengths", pick(slots, func(slot int) int32 { return offsets[slot+1] - offsets[slot] }))
}

func (s streams) addStrings(name string, v vector.Vector, slots []int) error {
	values, err := v.Strings()
	if err != nil {
		return err
	}
	var joined []byte
	for _, slot := range slots {
		joined = append(joined, values.Bytes(slot)...)
	}
	if err := s.write(name+" values", joined); err != nil {
		return err
	}
	return s.write(name+" lengths", pick(slots, func(slot int) int32 { return int32(len(values.Bytes(slot))) }))
}

// scalars knows the types of the corpus.
func scalars(v vector.Vector, slots []int) (any, error) {
	//exhaustive:ignore vector.Values fails on a kind that is not held as int64
	switch v.Type().Kind {
	case vector.KindBool:
		bits, err := v.Bools()
		return pick(slots, bits.Get), err
	case vector.KindInt16:
		return numbers[int16](v, slots)
	case vector.KindInt32, vector.KindDate:
		return numbers[int32](v, slots)
	case vector.KindFloat32:
		return numbers[float32](v, slots)
	case vector.KindFloat64:
		return numbers[float64](v, slots)
	default:
		return numbers[int64](v, slots)
	}
}

func numbers[T vector.Element](v vector.Vector, slots []int) ([]T, error) {
	values, err := vector.Values[T](v)
	if err != nil {
		return nil, err
	}
	return pick(slots, func(slot int) T { return values[slot] }), nil
}

func pick[T any](slots []int, value func(int) T) []T {
	picked := make([]T, len(slots))
	for i, slot := range slots {
		picked[i] = value(slot)
	}
	return picked
}

func appendRange(dst []int, start, end int) []int {
	for i := start; i < end; i++ {
		dst = append(dst, i)
	}
	return dst
}
