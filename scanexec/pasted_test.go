package scanexec_test

import (
	"testing"
	"testing/fstest"

	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/scanexec/storage"
)

const composed, decomposed = "caf\u00e9", "cafe\u0301"

func TestSQLTakesPastedText(t *testing.T) {
	schema := schemaOf(field("id", int64Type), field("a\u00a0b", stringType))
	files := fstest.MapFS{"t/a": parquet(schema, []any{int64(1), "x y"}, []any{int64(2), "x\u00a0y"}, []any{int64(3), "\ufeff'`"})}
	s := newSession(t)
	must(s.CreateTable(t.Context(), "t", scanexec.LoadOptions{FS: storage.FromFS(files)}, "t"))
	for text, want := range map[string][][]any{
		"\ufeffSELECT\u00a0id\u202fFROM\u2003t\u200b;\r\n\u00a0":                         ids(1, 2, 3),
		"select id from t\u00a0where\u00a0`a\u00a0b`\u00a0=\u00a0'x\u00a0y'":             ids(2),
		"SELECT id FROM t WHERE `a\u00a0b` = '\ufeff''`'\u00a0LIMIT\u00a05\u2060":        ids(3),
		"-- it's\nSELECT id /* , x */ FROM t WHERE id > 1 -- LIMIT 1":                    ids(2, 3),
		"SELECT id FROM t WHERE `a\u00a0b` = ‘x\u00a0y’; -- done":                        ids(2),
		"SELECT\u3000id\u00a0,\u00a0`a\u00a0b`\u00a0FROM t WHERE id\u200b=\ufeff1\u200e": {{int64(1), "x y"}},
	} {
		frame, err := s.SQL(text)
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		wantRows(t, frame, want)
	}
	wantError(t, failure(s.SQL("\ufeffSELECT\u00a0id FROM t WHERE id ~ 1")), "position 28")
}

func TestNamesInEitherNormalForm(t *testing.T) {
	files := fstest.MapFS{
		"t/a": parquet(schemaOf(field(composed, int64Type)), ids(1, 2)...),
		"t/b": parquet(schemaOf(field(decomposed, int64Type)), ids(3)...),
	}
	frame := load(t, newSession(t), files, scanexec.LoadOptions{})
	wantRows(t, frame, ids(1, 2, 3))
	for _, name := range []string{composed, decomposed, "CAFE\u0301", "CAF\u00c9"} {
		wantRows(t, must(where(frame, name+" > 1").Select(name)), ids(2, 3))
	}
	type row struct {
		Café   int64
		Tagged int64 `parquet:"cafe\u0301"`
	}
	var sum int64
	for r, err := range scanexec.Rows[row](t.Context(), frame) {
		sum += must(r, err).Café + 10*r.Tagged
	}
	if sum != 66 {
		t.Errorf("the sum is %d", sum)
	}
}
