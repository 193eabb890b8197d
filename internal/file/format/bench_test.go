package format

import (
	"fmt"
	"testing"

	"github.com/parqvec/parqvec/internal/base/limit"
)

// wideFooter has the fields that pyarrow writes for a table of doubles.
func wideFooter(numColumns, numGroups int) []byte {
	schema, groups := list{object{4: "schema", 5: int32(numColumns)}}, list{}
	var orders list
	for i := range numColumns {
		schema = append(schema, object{1: int32(Double), 3: int32(Optional), 4: fmt.Sprint("column", i)})
		orders = append(orders, object{1: object{}})
	}
	offset := int64(4)
	for range numGroups {
		var columns list
		for i := range numColumns {
			columns = append(columns, object{2: int64(0), 3: object{
				1: int32(Double), 2: list{int32(Plain), int32(RLE), int32(RLEDictionary)}, 3: list{fmt.Sprint("column", i)},
				4: int32(Snappy), 5: int64(1000), 6: int64(9400), 7: int64(9000), 9: offset + 8000, 11: offset,
				12: object{1: "maximum!", 2: "minimum!", 3: int64(0), 5: "maximum!", 6: "minimum!", 7: true, 8: true},
				13: list{
					object{1: int32(DictionaryPage), 2: int32(Plain), 3: int32(1)},
					object{1: int32(DataPage), 2: int32(RLEDictionary), 3: int32(1)},
				},
				16: object{2: list{}, 3: list{int64(0), int64(1000)}},
			}})
			offset += 9000
		}
		groups = append(groups, object{1: columns, 2: int64(numColumns) * 9400, 3: int64(1000)})
	}
	return encode(object{1: int32(2), 2: schema, 3: int64(numGroups) * 1000, 4: groups,
		5: list{object{1: "key", 2: "value"}}, 6: "a writer", 7: orders})
}

func benchmarkParse(b *testing.B, impl string, input []byte, parse func([]byte) error) {
	b.Run("impl="+impl, func(b *testing.B) {
		b.SetBytes(int64(len(input)))
		b.ReportAllocs()
		for b.Loop() {
			if err := parse(input); err != nil {
				b.Fatal(err)
			}
		}
	})
}

// apacheRead builds no structs, so a generated reader would be slower still.
func apacheRead(input []byte) error {
	_, err := apacheSize(input)
	return err
}

func BenchmarkFooter(b *testing.B) {
	input := wideFooter(5000, 8)
	benchmarkParse(b, "lazy", input, func(input []byte) error {
		_, err := ParseFooter(input, limit.Limits{})
		return err
	})
	benchmarkParse(b, "every-chunk", input, func(input []byte) error {
		footer, err := ParseFooter(input, limit.Limits{})
		var chunk Chunk
		for i := 0; i < 5000*8 && err == nil; i++ {
			err = footer.RowGroups[i/5000].Chunk(&chunk, i%5000)
		}
		return err
	})
	benchmarkParse(b, "apache", input, apacheRead)
}

func BenchmarkPageHeader(b *testing.B) {
	input := encode(soundV1Page)
	benchmarkParse(b, "in-place", input, func(input []byte) error {
		_, err := ParsePageHeader(new(PageHeader), input)
		return err
	})
	benchmarkParse(b, "apache", input, apacheRead)
}
