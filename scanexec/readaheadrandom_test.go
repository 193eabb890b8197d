package scanexec_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"testing/synctest"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/scanexec/storage"
	"github.com/parqvec/parqvec/vector"
)

// The bubble fails the test if a scan deadlocks, or leaves a goroutine behind.
// Files stay whole: pieces of one file wait on a mutex for its footer, which would stop the fake clock.
func TestRemoteScansEndCleanlyAtAnyPoint(t *testing.T) {
	pool, poolRows := paddedFiles(8, 200, 1500, 13<<10)
	for seed := range uint64(48) {
		rng := rand.New(rand.NewPCG(seed, 1))
		files, total := fstest.MapFS{}, 0
		for i := range 2 + rng.IntN(8) {
			kind := rng.IntN(len(poolRows))
			files[fmt.Sprintf("t/%d", i)], total = pool[fmt.Sprintf("t/%03d", kind)], total+poolRows[kind]
		}
		files["t/3-corrupt"] = &fstest.MapFile{Data: []byte("PAR1 and then nothing of the kind")}
		ending, stopAt := []string{"all", "break", "cancel", "panic"}[seed%4], rng.IntN(total)
		options := map[string]string{"ignoreCorruptFiles": "true", "maxScanBytes": []string{"32m", "1g"}[rng.IntN(2)]}
		synctest.Test(t, func(t *testing.T) {
			fs := &distantFS{FS: storage.FromFS(files), delay: roundTrip}
			s := newSession(t, fmt.Sprint("parqvec.threads=", 1+rng.IntN(4)), "spark.sql.files.minPartitionNum=1")
			var numFiltered atomic.Int64
			keepAll := filter.Func("id", func(ids vector.Vector, keep vector.Bitmap) error {
				if numFiltered.Add(int64(ids.Len())) > int64(stopAt) && ending == "panic" {
					panic(ending)
				}
				for i := range ids.Len() {
					keep.Set(i)
				}
				return nil
			})
			frame := must(must(s.Load(t.Context(), scanexec.LoadOptions{FS: fs, Schema: paddedSchema, Options: options}, "t")).Where(keepAll))
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			got, panicked := 0, any(nil)
			err := func() error {
				defer func() { panicked = recover() }()
				for batch, err := range frame.Batches(ctx) {
					if err != nil {
						return err
					}
					if got += batch.NumRows(); got > stopAt && ending == "break" {
						break
					} else if got > stopAt && ending == "cancel" {
						cancel()
					}
				}
				return nil
			}()
			isRight := map[string]bool{
				"all":    err == nil && got == total,
				"break":  err == nil && got > stopAt,
				"cancel": errors.Is(err, context.Canceled) || err == nil && got == total,
				"panic":  panicked == "panic",
			}[ending]
			if !isRight || ending != "panic" && panicked != nil || fs.open.now > 0 || fs.reads.now > 0 {
				t.Errorf("seed %d, %s: %d of %d rows, the error %v and the panic %v, with %d files and %d reads left",
					seed, ending, got, total, err, panicked, fs.open.now, fs.reads.now)
			}
		})
	}
}
