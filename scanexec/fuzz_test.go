package scanexec_test

import (
	"bytes"
	"encoding/json"
	"testing"
	"time"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/scanexec/storage"
	"github.com/parqvec/parqvec/vector"
)

// FuzzSplit checks that a split which is read from JSON can be run, and is the same after a round trip.
func FuzzSplit(f *testing.F) {
	files := shops()
	all := load(f, newSession(f, "spark.sql.files.minPartitionNum=2"), files, scanexec.LoadOptions{Options: options{"maxScanBytes": "64m"}})
	// Mutation seldom invents a key, so one seed has those of every type.
	evolved := load(f, newSession(f), files, scanexec.LoadOptions{Schema: schemaOf(
		field("id", vector.Type{Kind: vector.KindDecimal, Precision: 25, Scale: 2}),
		field("x", vector.Type{Kind: vector.KindFixedBinary, Size: 16}),
		field("m", nested(vector.KindMap, vector.Field{Name: "key", Type: stringType}, field("value", vector.Type{Kind: vector.KindTimestamp, Unit: time.Millisecond, UTC: true}))),
	)})
	for _, frame := range []*scanexec.Frame{
		all, evolved,
		must(where(all, "k = 2 AND home.city LIKE 'B%' OR id IN (1, 2)").Columns("k", "home.zip", "items.b")),
		must(must(all.Select("id", "_metadata")).Limit(4)),
	} {
		for _, split := range must(frame.Splits(f.Context())) {
			f.Add(must(json.Marshal(split)))
		}
	}
	opts := scanexec.SplitOptions{FS: storage.FromFS(files), Threads: 1}
	f.Fuzz(func(t *testing.T, stored []byte) {
		var split, again scanexec.Split
		if json.Unmarshal(stored, &split) != nil {
			return
		}
		for _, piece := range split.Pieces {
			if piece.Start < 0 || piece.End < piece.Start {
				t.Fatalf("%+v would silently hold no row", piece)
			}
		}
		written, err := json.Marshal(split)
		if err == nil {
			err = json.Unmarshal(written, &again)
		}
		if err != nil || !bytes.Equal(must(json.Marshal(again)), written) {
			t.Fatalf("%s comes back as %+v, with the error %v", written, again, err)
		}
		want, wantErr := collect(split.Batches(t.Context(), opts))
		got, err := collect(again.Batches(t.Context(), opts))
		if diff := testfile.Diff(want, got); diff != "" || (err == nil) != (wantErr == nil) {
			t.Fatalf("after a second trip: %s; the error %v, want %v", diff, err, wantErr)
		}
	})
}
