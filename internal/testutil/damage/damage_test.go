package damage

import (
	"context"
	"crypto/sha256"
	"flag"
	"fmt"
	"iter"
	"math/rand/v2"
	"runtime/debug"
	"runtime/pprof"
	"strings"
	"testing"
	"text/tabwriter"

	"github.com/parqvec/parqvec/internal/testutil/kerneltest"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/vector"
)

var (
	seed      = flag.Uint64("seed", 1, "the seed of all inputs")
	first     = flag.Uint64("first", 0, "the number of the first input")
	numInputs = flag.Uint64("inputs", 0, "how many inputs to try; 0 means a few thousand")
)

const (
	// inputsPerOriginal spreads the cost of making an original.
	inputsPerOriginal = 40
	// maxRows ends a scan, since a few bytes can stand for any number of rows.
	maxRows     = 6000
	maxFailures = 10
)

// An original is a sound file or table. It draws a damaged copy of itself, and a way to scan that.
type original func(rng *rand.Rand) input

// An input scans a damaged file or table, in the same way on each call.
type input func(ctx context.Context) outcome

// An outcome is the rows of a scan, up to its error if it has one.
type outcome struct {
	rows [][]any
	err  error
}

// A kind is a part of a file or of a table that is damaged.
type kind struct {
	name string
	// weight is its share of the inputs. A table takes several times as long as a file.
	weight      int
	newOriginal func(rng *rand.Rand) original
}

var kinds = []kind{
	{"footer bytes", 8, inFile(footerBytes)},
	{"footer fields", 10, inFile(footerFields)},
	{"page header bytes", 5, inFile(pageHeaderBytes)},
	{"page header fields", 8, inFile(pageHeaderFields)},
	{"compressed pages", 12, inFile(compressedPage)},
	{"large compressed pages", 3, inLargePages},
	{"levels", 10, inFile(levels)},
	{"values", 24, inFile(values)},
	{"dictionaries", 4, inFile(dictionary)},
	{"variants", 5, inVariants},
	{"page index fields", 4, inFile(indexFields)},
	{"index and Bloom filter bytes", 4, inFile(indexBytes)},
	{"files of other writers", 2, inOtherWritersFiles},
	{"Delta commits", 1, inDeltaCommits},
	{"Delta checkpoints", 1, inDeltaCheckpoints},
	{"Delta deletion vectors", 1, inDeltaVectors},
	{"Iceberg metadata", 1, inIceberg("t/metadata/v2.metadata.json", jsonFile)},
	{"Iceberg manifest lists", 1, inIceberg("t/metadata/snap-2.avro", avroFile)},
	{"Iceberg manifests", 1, inIceberg("t/metadata/manifest-*", avroFile)},
	{"Iceberg position deletes", 1, inIceberg("t/data/*/positions-*", paddedParquetFile)},
	{"Iceberg equality deletes", 1, inIceberg("t/data/*/equalities-*", paddedParquetFile)},
	{"Iceberg deletion vectors", 1, inIceberg("t/data/*.puffin", vectorFile)},
	{"Iceberg data files", 1, inIceberg("t/data/*/part-*", paddedParquetFile)},
	{"sink logs", 1, inSinkLog},
}

// turns lists the kinds in the order in which originals take them, each as often as its weight.
var turns = func() (turns []*kind) {
	for round, before := 0, -1; len(turns) > before; round++ {
		before = len(turns)
		for i := range kinds {
			if round < kinds[i].weight {
				turns = append(turns, &kinds[i])
			}
		}
	}
	return turns
}()

func TestDamagedInputs(t *testing.T) {
	// Nothing can recover from a crash in another goroutine. Its traceback then has the command as a label.
	t.Setenv("GODEBUG", "tracebacklabels=1")
	count := *numInputs
	if count == 0 {
		count = max(testfile.Seeds(uint64(len(turns))), uint64(len(kinds))) * inputsPerOriginal
	}
	watch, counts, numFailures := startWatchdog(t), tally{}, 0
	var sound original
	for n := *first; n < *first+count && numFailures < maxFailures; n++ {
		group := n / inputsPerOriginal
		k := turns[group%uint64(len(turns))]
		replay := fmt.Sprintf("go test ./internal/testutil/damage -v -seed %d -first %d -inputs 1", *seed, n)
		pprof.Do(t.Context(), pprof.Labels("replay", replay), func(ctx context.Context) {
			if sound == nil || n%inputsPerOriginal == 0 {
				sound = k.newOriginal(newRand("original", group))
			}
			scan := sound(newRand("damage", n))
			watch.begin(replay)
			got, fault := scanWithBothKernelSets(ctx, scan)
			if fault += watch.end(); fault != "" {
				t.Errorf("%s: %s\nreplay: %s", k.name, fault, replay)
				numFailures++
			}
			if count == 1 {
				t.Logf("%s: %d rows, and the error %v", k.name, len(got.rows), got.err)
			}
			counts.add(k, got.err)
		})
	}
	t.Logf("seed %d; %v\n%v", *seed, watch, counts)
}

func newRand(purpose string, number uint64) *rand.Rand {
	return rand.New(rand.NewChaCha8(sha256.Sum256(fmt.Append(nil, purpose, *seed, number))))
}

// scanWithBothKernelSets returns the outcome, and describes what is wrong with it if anything is.
func scanWithBothKernelSets(ctx context.Context, scan input) (got outcome, fault string) {
	defer func() {
		if cause := recover(); cause != nil {
			fault = fmt.Sprintf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	var want outcome
	kerneltest.Portable(func() { want = scan(ctx) })
	got = scan(ctx)
	if diff := testfile.Diff(want.rows, got.rows); diff != "" || (got.err == nil) != (want.err == nil) {
		fault = fmt.Sprintf("the assembly differs from the Go kernels: %.1000s; the error %v, want %v", diff, got.err, want.err)
	}
	return got, fault
}

func collect(batches iter.Seq2[*vector.Batch, error]) (o outcome) {
	for batch, err := range batches {
		if o.err = err; err != nil {
			return o
		}
		for row := range batch.Rows() {
			if o.rows = append(o.rows, row.Values()); len(o.rows) == maxRows {
				return o
			}
		}
	}
	return o
}

// A tally counts the inputs of each kind.
type tally map[*kind]struct{ read, refused int }

func (t tally) add(k *kind, err error) {
	counts := t[k]
	if err == nil {
		counts.read++
	} else {
		counts.refused++
	}
	t[k] = counts
}

func (t tally) String() string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "damage to\tinputs\tread\trefused\t")
	var read, refused int
	for i := range kinds {
		if c, ok := t[&kinds[i]]; ok {
			fmt.Fprintf(table, "%s\t%d\t%d\t%d\t\n", kinds[i].name, c.read+c.refused, c.read, c.refused)
			read, refused = read+c.read, refused+c.refused
		}
	}
	fmt.Fprintf(table, "all\t%d\t%d\t%d\t\n", read+refused, read, refused)
	check(table.Flush())
	return text.String()
}

func pick[T any](rng *rand.Rand, choices ...T) T { return choices[rng.IntN(len(choices))] }

func oneIn(rng *rand.Rand, n int) bool { return rng.IntN(n) == 0 }

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
