package testfile

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/parqvec/parqvec/vector"
)

const maxRandomDepth = 4

// RandomSchema draws one to six columns of any type, named c0, c1 and so on.
// About a third are nested, up to four deep.
func RandomSchema(rng *rand.Rand) *vector.Schema {
	return &vector.Schema{Fields: randomFields(rng, "c", 1+rng.IntN(6), maxRandomDepth)}
}

func randomFields(rng *rand.Rand, prefix string, n, depth int) []vector.Field {
	fields := make([]vector.Field, n)
	for i := range fields {
		fields[i] = randomField(rng, fmt.Sprint(prefix, i), depth)
	}
	return fields
}

func randomField(rng *rand.Rand, name string, depth int) vector.Field {
	field := vector.Field{Name: name, Nullable: !oneIn(rng, 3)}
	if depth == 0 || rng.IntN(5) >= 2 {
		field.Type = RandomLeafType(rng)
		return field
	}
	field.Type.Kind = pick(rng, vector.KindList, vector.KindMap, vector.KindStruct)
	switch field.Type.Kind {
	case vector.KindList:
		field.Type.Fields = []vector.Field{randomField(rng, "element", depth-1)}
	case vector.KindMap:
		key := vector.Field{Name: "key", Type: pick(rng, vector.Type{Kind: vector.KindString}, RandomLeafType(rng))}
		field.Type.Fields = []vector.Field{key, randomField(rng, "value", depth-1)}
	default:
		field.Type.Fields = randomFields(rng, "f", 1+rng.IntN(3), depth-1)
	}
	return field
}

// RandomLeafType draws any type that is not nested.
func RandomLeafType(rng *rand.Rand) vector.Type {
	t := vector.Type{Kind: vector.KindBool + vector.Kind(rng.IntN(int(vector.KindList-vector.KindBool)))}
	if oneIn(rng, 3) { // these have the most ways to be stored
		t.Kind = pick(rng, vector.KindString, vector.KindDecimal, vector.KindTimestamp, vector.KindBool)
	}
	switch t.Kind {
	case vector.KindDecimal:
		t.Precision = pick(rng, 1+rng.IntN(18), 1+rng.IntN(76), pick(rng, 9, 10, 18, 19, 38, 39, 76))
		t.Scale = rng.IntN(t.Precision + 1)
	case vector.KindString:
		t.Content = pick(rng, "", "", "", "", vector.ContentEnum, vector.ContentJSON)
	case vector.KindBinary:
		t.Content = pick(rng, "", "", "", vector.ContentBSON)
	case vector.KindFixedBinary:
		t.Size = 1 + rng.IntN(40)
	case vector.KindTime, vector.KindTimestamp:
		t.Unit, t.UTC = pick(rng, units...), oneIn(rng, 2)
	}
	return t
}

// RandomOptions draws options that differ from leaf to leaf, all within the
// specification but for the forms of the old LZ4. Columns has an entry for
// each leaf. Pages and row groups are sized for some hundreds of rows.
func RandomOptions(rng *rand.Rand, schema *vector.Schema) Options {
	opts := Options{
		Default:        ColumnOptions{ConvertedOnly: oneIn(rng, 4)}, // for the groups
		RowGroupRows:   pick(rng, 0, 0, 10+rng.IntN(50), 50+rng.IntN(500)),
		EmptyRowGroups: oneIn(rng, 10),
		Columns:        map[string]ColumnOptions{},
	}
	for _, l := range flatten(nodesOf(schema.Fields), &Options{}).leaves {
		opts.Columns[l.name()] = randomColumnOptions(rng, l.typ)
	}
	return opts
}

func randomColumnOptions(rng *rand.Rand, t vector.Type) ColumnOptions {
	opts := ColumnOptions{
		Codec:           pick(rng, Uncompressed, pick(rng, Codecs()...)),
		DictionaryLimit: pick(rng, 0, 1+rng.IntN(60)),
		PageV2:          oneIn(rng, 2),
		PageValues:      pick(rng, 0, 1+rng.IntN(10), 10+rng.IntN(90), 100+rng.IntN(400)),
		BitPackedLevels: oneIn(rng, 6),
		CRC:             oneIn(rng, 3),
		Decimal:         pick(rng, DecimalInt32, DecimalInt64, DecimalFixed, DecimalByteArray),
		DecimalSize:     pick(rng, 0, 0, rng.IntN(33)),
		Int96:           oneIn(rng, 2),
		ConvertedOnly:   oneIn(rng, 4),
		Statistics:      !oneIn(rng, 4),
		EncodingStats:   !oneIn(rng, 3),
		PageIndex:       oneIn(rng, 2),
		BloomFilter:     oneIn(rng, 3),
	}
	opts.SplitRows = !opts.PageV2 && !opts.PageIndex && oneIn(rng, 2)
	stored := storageOf(t, &opts).physical
	opts.Encoding = pick(rng, slices.DeleteFunc(Encodings(), func(e Encoding) bool { return !e.takes(stored) })...)
	return opts
}

func pick[T any](rng *rand.Rand, choices ...T) T { return choices[rng.IntN(len(choices))] }

func oneIn(rng *rand.Rand, n int) bool { return rng.IntN(n) == 0 }
