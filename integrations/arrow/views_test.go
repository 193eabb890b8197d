package arrow_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	goarrow "github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/integrations/arrow"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

func TestViewsAndDictionaries(t *testing.T) {
	schema := schemaOf(vector.Type{Kind: vector.KindString})
	var stored, want [][]any
	for i := range 3000 {
		text := fmt.Sprint(i%40, strings.Repeat("é", i%7*i%11))
		switch {
		case i%97 == 0:
			stored, want = append(stored, []any{nil}), append(want, []any{nil})
		case i%89 == 0:
			stored, want = append(stored, []any{""}), append(want, []any{""})
		case i%1001 == 0:
			stored, want = append(stored, []any{text + "\xff"}), append(want, []any{text + "\uFFFD"})
		case i%701 == 0:
			stored = append(stored, []any{"secret"})
		default:
			stored, want = append(stored, []any{text}), append(want, []any{text})
		}
	}
	where := filter.Not(filter.EqNullSafe("c", "secret"))
	for _, encoding := range []testfile.Encoding{testfile.Plain, testfile.RLEDictionary, testfile.DeltaLengthByteArray} {
		file := testfile.Write(schema, stored, testfile.Options{RowGroupRows: 2000, Default: testfile.ColumnOptions{Encoding: encoding, PageValues: 900}})
		for id, opts := range map[goarrow.Type]arrow.Options{goarrow.STRING_VIEW: {Views: true}, goarrow.DICTIONARY: {Dictionaries: []string{"c"}}} {
			for _, keep := range []bool{false, true} {
				reading := reader.Options{Filter: where, BatchSize: 200, KeepDictionaries: keep}
				records, err := arrow.NewRecordReader(schema, scan(t, file, reading).Batches(), opts)
				check(t, err)
				var stream bytes.Buffer
				check(t, arrow.WriteStream(&stream, schema, scan(t, file, reading).Batches(), opts))
				if bytes.Contains(stream.Bytes(), []byte("secret")) {
					t.Errorf("%v as %v: the stream holds a row that the filter dropped", encoding, id)
				}
				streamed, err := ipc.NewReader(&stream)
				check(t, err)
				for _, got := range [][]goarrow.RecordBatch{retainAll(t, records), retainAll(t, streamed)} {
					if diff := testfile.Diff(want, rowsOf(t, got)); diff != "" || got[0].Column(0).DataType().ID() != id {
						t.Errorf("%v as %v: got %v: %s", encoding, id, got[0].Schema(), diff)
					}
				}
			}
		}
	}
}

func TestDictionariesMustNameStrings(t *testing.T) {
	schema := schemaOf(vector.Type{Kind: vector.KindInt64})
	for name, want := range map[string]string{"c": "holds int64", "d": "not in the scan"} {
		_, err := arrow.NewRecordReader(schema, nil, arrow.Options{Dictionaries: []string{name}})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
