package scanexec_test

import (
	"testing"
	"testing/fstest"

	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/scanexec/storage"
)

func TestEverySourceRefusesARepeatedColumn(t *testing.T) {
	twice := schemaOf(field("s", stringType), field("a", int64Type), field("a", int64Type))
	for _, format := range []string{"parquet", "unsaferow"} {
		opts := scanexec.LoadOptions{Format: format, Schema: twice, FS: storage.FromFS(fstest.MapFS{"t/f": {}})}
		wantError(t, failure(newSession(t).Load(t.Context(), opts, "t")), `"a" appears twice in t`)
	}
}

func TestFailedLoadSaysWhatItLeftOut(t *testing.T) {
	file := &fstest.MapFile{Data: []byte("a,b")}
	opts := scanexec.LoadOptions{
		FS:      storage.FromFS(fstest.MapFS{"nested/2024/f.csv": file, "nested/2025/f.csv": file, "bad/f": {Data: []byte("no Parquet at all")}}),
		Options: options{"ignoreCorruptFiles": "true"},
	}
	wantError(t, failure(newSession(t).Load(t.Context(), opts, "nested")), "cannot infer", "nested/2024/f.csv (the file is not Parquet", "1 more")
	wantError(t, failure(newSession(t).Load(t.Context(), opts, "bad")), "cannot infer", "bad/f", "not a Parquet file")
}

func TestUnfitNumbersAreNotBlamedOnFiles(t *testing.T) {
	wantError(t, newSession(t).Set("spark.sql.files.maxPartitionBytes", "0"), "maxPartitionBytes", "more than 0")

	frame := load(t, newSession(t), shops(), scanexec.LoadOptions{Options: options{"ignoreCorruptFiles": "true"}})
	split := must(frame.Splits(t.Context()))[0]
	wantError(t, failure(collect(split.Batches(t.Context(), scanexec.SplitOptions{FS: storage.FromFS(shops()), Threads: -1}))), "threads, -1")
}
