package reader_test

import (
	"testing"
	"time"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

// The Julian calendar's 0001-01-01 is 0000-12-30 in the proleptic Gregorian one.
func TestHiveNamesTheCalendarOfItsDates(t *testing.T) {
	stored, meant := time.Date(0, 12, 30, 0, 0, 0, 0, time.UTC), time.Date(1, 1, 1, 0, 0, 0, 0, time.UTC)
	schema := schemaOf(field("d", vector.Type{Kind: vector.KindDate}), field("t", vector.Type{Kind: vector.KindTimestamp, Unit: time.Microsecond, UTC: true}))
	write := func(proleptic string) *reader.File {
		return open(t, testfile.Write(schema, [][]any{{stored, stored}}, testfile.Options{
			Metadata: map[string]string{"writer.date.proleptic": proleptic}, Default: testfile.ColumnOptions{Statistics: true},
		}))
	}
	wantRows(t, write("false"), where(t, "d = '0001-01-01'"), [][]any{{meant, stored}})
	wantRows(t, write("true"), reader.Options{}, [][]any{{stored, stored}})
}
