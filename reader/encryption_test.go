package reader_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/parqvec/parqvec/internal/testutil/kerneltest"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
)

var (
	footerKey = testfile.Key{Metadata: "footer", Secret: "secret of 16 b.."}
	firstKey  = testfile.Key{Metadata: "first", Secret: "secret of twenty-four..."}
	secondKey = testfile.Key{Metadata: "\xffsecond", Secret: "secret of thirty-two bytes......"}
	allKeys   = []testfile.Key{footerKey, firstKey, secondKey}
)

func having(keys ...testfile.Key) reader.Decryption {
	return reader.Decryption{Key: func(_ context.Context, metadata []byte, _ []string) ([]byte, error) {
		if i := slices.IndexFunc(keys, func(k testfile.Key) bool { return k.Metadata == string(metadata) }); i >= 0 {
			return []byte(keys[i].Secret), nil
		}
		return nil, nil
	}}
}

func decrypting(t *testing.T, file []byte, d reader.Decryption) (*reader.File, error) {
	return reader.OpenSource(t.Context(), &spySource{file: file}, reader.OpenOptions{Decryption: d})
}

func readEncrypted(t *testing.T, file []byte, d reader.Decryption, opts reader.Options) ([][]any, error) {
	f, err := decrypting(t, file, d)
	if err != nil {
		return nil, err
	}
	rows, _, err := scanRows(f, opts)
	return rows, err
}

func wantKeyError(t *testing.T, err error, parts ...string) {
	t.Helper()
	wantMessage(t, err, parts...)
	if !errors.Is(err, reader.ErrKey) || strings.Contains(fmt.Sprintf("%v %+v", err, err), "secret") {
		t.Errorf("the error %v does not match ErrKey, or shows a key", err)
	}
}

// encryptAtRandom returns what it takes to read the file.
func encryptAtRandom(rng *rand.Rand, opts *testfile.Options) reader.Decryption {
	coin := func() bool { return rng.IntN(2) == 0 }
	e := &testfile.Encryption{FooterKey: footerKey, CTR: coin(), PlaintextFooter: coin()}
	opts.Encryption = e
	if coin() {
		opts.CreatedBy, e.PlainLevels = "parquet-mr version 1.15.0", coin()
	}
	if coin() {
		e.Columns = map[string]testfile.Key{}
		for _, name := range slices.Sorted(maps.Keys(opts.Columns)) {
			if i := rng.IntN(len(allKeys) + 1); i < len(allKeys) {
				e.Columns[name] = allKeys[i]
			}
		}
	}
	d := having(allKeys...)
	if coin() {
		e.AADPrefix, e.OmitAADPrefix = "table.part0", coin()
		if e.OmitAADPrefix || coin() {
			d.AADPrefix = []byte(e.AADPrefix)
		}
	}
	return d
}

func TestRandomEncryptedFiles(t *testing.T) {
	t.Parallel()
	eachSeed(t, 80, func(t *testing.T, rng *rand.Rand) {
		schema := testfile.RandomSchema(rng)
		rows := testfile.RandomRows(rng, schema, 1+rng.IntN(500))
		written := testfile.RandomOptions(rng, schema)
		d := encryptAtRandom(rng, &written)
		f := openWith(t, testfile.Write(schema, rows, written), reader.OpenOptions{Decryption: d})
		if faults := slices.Collect(f.Verify(t.Context())); faults != nil {
			t.Fatal(faults)
		}
		for range 5 {
			opts, passes := randomBatching(rng), everyRow
			if rng.IntN(2) == 0 {
				chooseRows(rng, &opts, len(rows))
			}
			if rng.IntN(3) > 0 {
				c := conditionMaker{rng, rows, targetsOf(schema)}.condition(rng.IntN(3))
				opts.Filter, passes = c.predicate, func(i int) bool { return c.eval(rows[i]) == yes }
			}
			wantChosen(t, f, opts, rows, chosen(opts, len(rows), passes))
		}
	})
}

// secretTable has two row groups of four pages. n has a key of its own, s has the footer's, and open has none.
func secretTable(e testfile.Encryption) (file []byte, rows [][]any) {
	rows = makeRows(80, func(i int) []any { return []any{int64(2 * i), fmt.Sprint("s", i%40), int32(i)} })
	e.FooterKey = footerKey
	if e.Columns == nil {
		e.Columns = map[string]testfile.Key{"n": firstKey, "s": footerKey}
	}
	column := testfile.ColumnOptions{Encoding: testfile.RLEDictionary, PageValues: 10, Statistics: true, PageIndex: true, BloomFilter: true}
	schema := schemaOf(field("n", int64Type), field("s", stringType), field("open", int32Type))
	return testfile.Write(schema, rows, testfile.Options{Default: column, RowGroupRows: 40, Encryption: &e}), rows
}

func eachFooter(t *testing.T, body func(t *testing.T, e testfile.Encryption)) {
	t.Run("encrypted footer", func(t *testing.T) { body(t, testfile.Encryption{}) })
	t.Run("plaintext footer", func(t *testing.T) { body(t, testfile.Encryption{PlaintextFooter: true}) })
}

func TestFiltersPruneEncryptedColumns(t *testing.T) {
	eachFooter(t, func(t *testing.T, e testfile.Encryption) {
		file, rows := secretTable(e)
		f := openWith(t, file, reader.OpenOptions{Decryption: having(allKeys...)})
		if s := wantRows(t, f, where(t, "n = 50"), rows[25:26]); s.RowGroupsSkippedByStatistics != 1 || s.PagesSkippedByPageIndex != 9 || s.PagesRead != 3 {
			t.Errorf("a look-up: %+v", s)
		}
		if s := wantRows(t, f, where(t, "n = 51"), nil); s.RowGroupsSkippedByBloomFilters != 1 || s.PagesRead != 0 {
			t.Errorf("an absent value: %+v", s)
		}
	})
}

func TestEncryptedFileFromASlowSource(t *testing.T) {
	file, rows := secretTable(testfile.Encryption{})
	synctest.Test(t, func(t *testing.T) {
		f := openWith(t, file, reader.OpenOptions{Decryption: having(allKeys...)}).WithSource(&distantSource{file: file, parallel: 4})
		wantRows(t, f, reader.Options{Threads: 2}, rows)
		wantRows(t, f, where(t, "n = 100"), rows[50:51])
	})
}

// The look-up needs a module of each kind of column n, in row group 0.
const lookupOfAllModules = "n = 10"

func TestEachChangedByteOfAModuleFailsAuthentication(t *testing.T) {
	eachFooter(t, func(t *testing.T, e testfile.Encryption) {
		modules := map[testfile.ModuleType][]byte{}
		e.BendModule = func(m *testfile.Module) {
			if m.RowGroup == 0 && m.Column == 0 && m.Page == 0 {
				modules[m.Type] = m.Bytes
			}
		}
		sound, _ := secretTable(e)
		if len(modules) != 10 {
			t.Fatalf("the file has %d kinds of module", len(modules))
		}
		d := having(allKeys...)
		d.RequireAuthentication = true
		for kind, module := range modules {
			for i := range module {
				var file []byte
				if start := bytes.Index(sound, module); start >= 0 && kind != testfile.ColumnMetaDataModule {
					file = slices.Clone(sound)
					file[start+i] ^= 1 << (i % 8)
				} else { // the footer around it must stay sound
					e.BendModule = func(m *testfile.Module) {
						if m.Type == kind && m.RowGroup == 0 && m.Column == 0 {
							m.Bytes[i] ^= 1 << (i % 8)
						}
					}
					file, _ = secretTable(e)
				}
				rows, err := readEncrypted(t, file, d, where(t, lookupOfAllModules))
				// A plaintext footer is parsed to find its key.
				mayBeUnparsable := kind == testfile.FooterModule && e.PlaintextFooter && i < len(module)-28
				if rows != nil || err == nil || !mayBeUnparsable && !strings.Contains(err.Error(), "fails authentication") {
					t.Fatalf("byte %d of module type %d: got %v, %v", i, kind, rows, err)
				}
				wantKnownKind(t, err)
				if f, err := decrypting(t, file, d); err == nil && i%16 == 0 && slices.Collect(f.Verify(t.Context())) == nil {
					t.Fatalf("byte %d of module type %d passes Verify", i, kind)
				}
			}
		}
	})
}

func TestTruncatedModulesFailAuthentication(t *testing.T) {
	eachFooter(t, func(t *testing.T, e testfile.Encryption) {
		for kind := range testfile.BloomBitsetModule + 1 {
			for _, mendsLength := range []bool{false, true} {
				e.BendModule = func(m *testfile.Module) {
					if m.Type != kind {
						return
					}
					m.Bytes = m.Bytes[:len(m.Bytes)-1]
					if mendsLength && (kind != testfile.FooterModule || !e.PlaintextFooter) {
						m.Bytes[0]--
					}
				}
				file, _ := secretTable(e)
				_, err := readEncrypted(t, file, having(allKeys...), where(t, lookupOfAllModules))
				wantMessage(t, err, "fails authentication")
			}
		}
	})
}

// The columns are alike and have one key, so only a module's place tells it from another.
func TestSwappedPagesFailAuthentication(t *testing.T) {
	type place struct{ rowGroup, column, page int }
	write := func(prefix string, ctr bool) (file []byte, pages map[place][]byte) {
		pages = map[place][]byte{}
		e := &testfile.Encryption{FooterKey: footerKey, AADPrefix: prefix, CTR: ctr}
		e.BendModule = func(m *testfile.Module) {
			if p := (place{m.RowGroup, m.Column, m.Page}); m.Type == testfile.DataPageModule || m.Type == testfile.DataPageHeaderModule {
				pages[p] = slices.Concat(m.Bytes, pages[p]) // the header comes second
			}
		}
		rows := makeRows(40, func(i int) []any { return []any{int64(i), int64(-i)} })
		opts := testfile.Options{Default: testfile.ColumnOptions{PageValues: 10, PageIndex: true}, RowGroupRows: 20, Encryption: e}
		return testfile.Write(schemaOf(field("a", int64Type), field("b", int64Type)), rows, opts), pages
	}
	const bodySize = 118 // levels and values, with what GCM adds
	for _, ctr := range []bool{false, true} {
		sound, pages := write("one", ctr)
		_, foreign := write("two", ctr)
		page := pages[place{0, 0, 1}]
		for name, other := range map[string][]byte{
			"page": pages[place{0, 0, 0}], "column": pages[place{0, 1, 1}], "row group": pages[place{1, 0, 1}], "file": foreign[place{0, 0, 1}],
		} {
			starts := []int{0, len(page) - bodySize} // with the header, and without
			if ctr {
				starts = starts[:1]
			}
			for _, start := range starts {
				file := slices.Clone(sound)
				copy(file[bytes.Index(sound, page)+start:], other[start:])
				if at := bytes.Index(sound, other); at >= 0 {
					copy(file[at+start:], page[start:])
				}
				for _, offset := range []int64{0, 15} { // the second seeks by the index
					t.Run(fmt.Sprint(name, ctr, start, offset), func(t *testing.T) {
						_, err := readEncrypted(t, file, having(footerKey), reader.Options{Offset: offset})
						wantMessage(t, err, "fails authentication", "changed or moved", `column "a"`)
						if !errors.Is(err, reader.ErrCorrupt) {
							t.Errorf("%v does not match ErrCorrupt", err)
						}
					})
				}
			}
		}
	}
}

func TestGCMPagesDoNotPassForCTR(t *testing.T) {
	file, _ := secretTable(testfile.Encryption{})
	_, footer := cutFooter(file)
	footer[1] += 0x10 // the id of the union's member
	_, err := readEncrypted(t, file, having(allKeys...), reader.Options{})
	wantMessage(t, err, "fails authentication")
}

func TestDecryptingGCMPagesAllocatesNothing(t *testing.T) {
	if kerneltest.PoolsLeak {
		t.Skip("the race detector empties pools at random; the other builds run this test")
	}
	opts := testfile.Options{Default: testfile.ColumnOptions{PageValues: 170}, Encryption: &testfile.Encryption{FooterKey: footerKey}}
	file := countingFile(steadyGroups*steadyGroupRows, opts)
	wantSteadyScan(t, openWith(t, file, reader.OpenOptions{Decryption: having(footerKey)}), reader.Options{})
}
