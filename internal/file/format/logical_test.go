package format

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/parqvec/parqvec/internal/base/limit"
)

func TestAnnotations(t *testing.T) {
	empty := object{}
	logical := func(id int16, member object) object { return object{10: object{id: member}} }
	converted := func(number int32) object { return object{6: number} }
	type annotated struct {
		fields object
		want   Logical
	}
	cases := []annotated{
		{empty, Logical{}},
		{logical(5, object{1: int32(2), 2: int32(15)}), Logical{Kind: LogicalDecimal, Precision: 15, Scale: 2}},
		{logical(7, object{1: false, 2: object{1: empty}}), Logical{Kind: LogicalTime, Unit: Millis}},
		{logical(8, object{1: true, 2: object{3: empty}}), Logical{Kind: LogicalTimestamp, Unit: Nanos, UTC: true}},
		{logical(10, object{1: int8(16), 2: true}), Logical{Kind: LogicalInteger, BitWidth: 16, Signed: true}},
		{logical(10, object{1: int8(64), 2: false}), Logical{Kind: LogicalInteger, BitWidth: 64}},
		{logical(17, object{1: "OGC:CRS84"}), Logical{Kind: LogicalGeometry, CRS: "OGC:CRS84"}},

		{object{6: int32(5), 7: int32(3), 8: int32(9)}, Logical{Kind: LogicalDecimal, Precision: 9, Scale: 3}},
		{object{6: int32(5), 8: int32(9)}, Logical{Kind: LogicalDecimal, Precision: 9}},
		{object{6: int32(6), 7: int32(3), 8: int32(9)}, Logical{Kind: LogicalDate}},
		{converted(7), Logical{Kind: LogicalTime, Unit: Millis, UTC: true}},
		{converted(8), Logical{Kind: LogicalTime, Unit: Micros, UTC: true}},
		{converted(9), Logical{Kind: LogicalTimestamp, Unit: Millis, UTC: true}},
		{converted(10), Logical{Kind: LogicalTimestamp, Unit: Micros, UTC: true}},
		{converted(22), Logical{}},
		{converted(256), Logical{}},
		{converted(-2), Logical{}},

		// The logical type wins, unless it is a placeholder.
		{logical(8, object{1: false, 2: object{2: empty}}).with(6, int32(10)), Logical{Kind: LogicalTimestamp, Unit: Micros}},
		{logical(11, empty).with(6, int32(0)), Logical{Kind: LogicalNull}},
		{logical(11, empty).with(6, int32(2)), Logical{Kind: LogicalMapKeyValue}},
		{logical(11, empty).with(6, int32(21)), Logical{Kind: LogicalInterval}},
	}
	for _, unusable := range []object{
		{10: empty}, logical(9, empty), logical(257, empty), logical(5, object{2: int32(15)}),
		logical(7, object{2: object{1: empty}}), logical(8, object{1: true}), logical(8, object{1: true, 2: object{4: empty}}),
		logical(10, object{1: int8(8)}), logical(10, object{1: int8(7), 2: true}),
	} {
		cases = append(cases, annotated{unusable, Logical{}}, annotated{unusable.with(6, int32(6)), Logical{Kind: LogicalDate}})
	}
	for kind, id := range map[LogicalKind]int16{
		LogicalString: 1, LogicalMap: 2, LogicalList: 3, LogicalEnum: 4, LogicalDate: 6, LogicalNull: 11, LogicalJSON: 12,
		LogicalBSON: 13, LogicalUUID: 14, LogicalFloat16: 15, LogicalVariant: 16, LogicalGeography: 18,
	} {
		cases = append(cases, annotated{logical(id, empty), Logical{Kind: kind}})
	}
	for kind, number := range map[LogicalKind]int32{
		LogicalString: 0, LogicalMap: 1, LogicalMapKeyValue: 2, LogicalList: 3, LogicalEnum: 4,
		LogicalJSON: 19, LogicalBSON: 20, LogicalInterval: 21,
	} {
		cases = append(cases, annotated{converted(number), Logical{Kind: kind}})
	}
	for i := range int32(8) {
		cases = append(cases, annotated{converted(11 + i), Logical{Kind: LogicalInteger, BitWidth: 8 << (i % 4), Signed: i >= 4}})
	}

	rng := rand.New(rand.NewPCG(3, 3))
	for _, c := range cases {
		for range 20 {
			footer, err := ParseFooter(encodeNoisy(rng, soundFooter.with(2, list{c.fields.with(4, "x")})), limit.Limits{})
			if err != nil {
				t.Fatalf("%v: %v", c.fields, err)
			}
			if got := footer.Schema[0].Logical; got != c.want {
				t.Fatalf("%v: got %+v, want %+v", c.fields, got, c.want)
			}
		}
	}
}

func TestEnumNames(t *testing.T) {
	got := strings.TrimSpace(fmt.Sprintln(NoType, Boolean, FixedLenByteArray, Type(8), Repeated, Repetition(-1),
		Encoding(1), PlainDictionary, ByteStreamSplit, LZO, LZ4Raw, Codec(256), DataPageV2, Nanos, TimeUnit(0),
		OrderIEEE754Total, LogicalNull, LogicalGeography))
	const want = "NONE BOOLEAN FIXED_LEN_BYTE_ARRAY Type(8) REPEATED Repetition(-1) " +
		"Encoding(1) PLAIN_DICTIONARY BYTE_STREAM_SPLIT LZO LZ4_RAW Codec(256) DATA_PAGE_V2 NANOS TimeUnit(0) " +
		"IEEE_754_TOTAL_ORDER UNKNOWN GEOGRAPHY"
	if got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}

func TestEncodingSet(t *testing.T) {
	s := EncodingSet(1<<0 | 1<<3 | 1<<8)
	if got := slices.Collect(s.All()); !slices.Equal(got, []Encoding{Plain, RLE, RLEDictionary}) {
		t.Errorf("members are %v", got)
	}
}
