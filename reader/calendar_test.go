package reader_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

const (
	sparkVersion = "org.apache.spark.version"
	sparkZone    = "org.apache.spark.timeZone"
)

var calendarSchema = schemaOf(
	field("day", vector.Type{Kind: vector.KindDate}),
	field("millis", vector.Type{Kind: vector.KindTimestamp, Unit: time.Millisecond, UTC: true}),
	field("int96", vector.Type{Kind: vector.KindTimestamp, Unit: time.Microsecond, UTC: true}),
	field("local", vector.Type{Kind: vector.KindTimestamp, Unit: time.Microsecond}),
)

func calendarRow(t time.Time) []any { return []any{t.Truncate(24 * time.Hour), t, t, t} }

func dayNumber(n int64) time.Time { return time.Unix(n*24*60*60, 0).UTC() }

func openWith(t *testing.T, file []byte, opts reader.OpenOptions) *reader.File {
	t.Helper()
	f, err := reader.OpenSource(t.Context(), &spySource{file: file}, opts)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestFooterChoosesTheCalendar(t *testing.T) {
	type keys = map[string]string
	stored, rebased := dayNumber(-141428), time.Date(1582, 10, 4, 0, 0, 0, 0, time.UTC)
	legacy := reader.OpenOptions{DateTimeRebase: reader.RebaseLegacy, Int96Rebase: reader.RebaseLegacy}
	for _, c := range []struct {
		footer          keys
		opts            reader.OpenOptions
		dateTime, int96 time.Time
	}{
		{footer: nil, dateTime: stored, int96: stored},
		{nil, legacy, rebased, rebased},
		{nil, reader.OpenOptions{Int96Rebase: reader.RebaseLegacy}, stored, rebased},
		{keys{sparkVersion: "unknown"}, legacy, rebased, rebased},
		{keys{sparkVersion: "2.4.8"}, reader.OpenOptions{DateTimeRebase: reader.RebaseException}, rebased, rebased},
		{footer: keys{sparkVersion: "3.0.3"}, dateTime: stored, int96: rebased},
		{keys{sparkVersion: "3.1.0-SNAPSHOT"}, legacy, stored, stored},
		{keys{sparkVersion: "10.0.0"}, legacy, stored, stored},
		{footer: keys{sparkVersion: "4.1.2", "org.apache.spark.legacyDateTime": ""}, dateTime: rebased, int96: stored},
		{footer: keys{sparkVersion: "4.1.2", "org.apache.spark.legacyINT96": ""}, dateTime: stored, int96: rebased},
	} {
		for _, encoding := range testfile.Encodings() {
			opts := testfile.Options{Metadata: c.footer, Default: testfile.ColumnOptions{Int96: true, Encoding: encoding}}
			file := testfile.Write(calendarSchema, [][]any{calendarRow(stored), make([]any, 4)}, opts)
			wantRows(t, openWith(t, file, c.opts), reader.Options{}, [][]any{{c.dateTime, c.dateTime, c.int96, stored}, make([]any, 4)})
		}
	}
}

func TestOnlyOldValuesAreRefused(t *testing.T) {
	rows := [][]any{calendarRow(dayNumber(-25567)), calendarRow(dayNumber(-25568)), calendarRow(dayNumber(-141428))}
	refusing := reader.OpenOptions{DateTimeRebase: reader.RebaseException}
	for message, footer := range map[string]map[string]string{
		"before 1900 is ambiguous": nil,
		`time zone "Mars/Olympus"`: {sparkVersion: "2.4.8", sparkZone: "Mars/Olympus"},
	} {
		f := openWith(t, testfile.Write(calendarSchema, rows, testfile.Options{Metadata: footer, RowGroupRows: 1}), refusing)
		wantRows(t, f, reader.Options{RowGroups: []int{0}}, rows[:1])
		wantRows(t, f, reader.Options{RowGroups: []int{1}, Columns: []string{"day"}}, [][]any{rows[1][:1]})
		_, _, err := scanRows(f, reader.Options{})
		wantMessage(t, err, message, `row group 1, column "millis"`)
		if !errors.Is(err, reader.ErrUnsupported) {
			t.Errorf("%v is not ErrUnsupported", err)
		}
	}
	_, _, err := scanRows(openWith(t, testfile.Write(calendarSchema, rows, testfile.Options{}), refusing), reader.Options{})
	wantMessage(t, err, "before 1582-10-15 is ambiguous")
	_, err = reader.OpenSource(t.Context(), &spySource{}, reader.OpenOptions{Int96Rebase: 3})
	wantMessage(t, err, "rebase mode 3")
}

func TestPruningFindsRebasedValues(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	var stored [][]any
	for _, day := range []int64{-719164, -354221, -141428, -25567, 19000} {
		for hour := int64(-48); hour < 72; hour += 1 + rng.Int64N(9) {
			stored = append(stored, calendarRow(dayNumber(day).Add(time.Duration(hour)*time.Hour)))
		}
	}
	for _, zone := range []string{"UTC", "America/Los_Angeles", "Asia/Manila"} {
		f := open(t, testfile.Write(calendarSchema, stored, testfile.Options{
			Metadata: map[string]string{sparkVersion: "2.4.8", sparkZone: zone}, RowGroupRows: 6,
			Default: testfile.ColumnOptions{PageValues: 2, Statistics: true, PageIndex: true, BloomFilter: true},
		}))
		all, _, err := scanRows(f, reader.Options{})
		if err != nil || len(all) != len(stored) {
			t.Fatal(len(all), err)
		}
		for _, probe := range all {
			i := rng.IntN(3)
			name, value := calendarSchema.Fields[i].Name, probe[i].(time.Time)
			for sign, where := range map[int]*filter.Predicate{-1: filter.Lt(name, value), 0: filter.Eq(name, value), 1: filter.Gt(name, value)} {
				want := slices.DeleteFunc(slices.Clone(all), func(row []any) bool { return row[i].(time.Time).Compare(value) != sign })
				if stats := wantRows(t, f, reader.Options{Filter: where}, want); sign == 0 && stats.RowGroupsSkippedByStatistics == 0 {
					t.Errorf("%v skipped no row group", where)
				}
			}
		}
	}
}
