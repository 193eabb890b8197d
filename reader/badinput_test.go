package reader_test

import (
	"bytes"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"testing"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
)

func wantKnownKind(t *testing.T, err error) {
	t.Helper()
	if !errors.Is(err, reader.ErrCorrupt) && !errors.Is(err, reader.ErrUnsupported) && !errors.Is(err, reader.ErrLimit) && !errors.Is(err, reader.ErrKey) {
		t.Errorf("the error %q is of no known kind", err)
	}
}

func wantRefusal(t *testing.T, file []byte, kind error, message string) {
	t.Helper()
	_, err := readAll(file, reader.Options{})
	wantMessage(t, err, message)
	if !errors.Is(err, kind) {
		t.Errorf("the error %v does not match %v", err, kind)
	}
}

func TestFilesThatAreNotWholeParquet(t *testing.T) {
	good := countingFile(100, testfile.Options{})
	body := good[:len(good)-8]
	wantRefusal(t, nil, reader.ErrCorrupt, "empty")
	wantRefusal(t, []byte("id,name\n1,x\n2,y\n"), reader.ErrCorrupt, "not a Parquet file")
	wantRefusal(t, []byte("P"), reader.ErrCorrupt, "not a Parquet file")
	wantRefusal(t, slices.Concat(body, []byte("\x10\x00\x00\x00PARE")), reader.ErrCorrupt, "encrypted")
	wantRefusal(t, slices.Concat(body, []byte("\xff\xff\xff\x7fPAR1")), reader.ErrCorrupt, "footer states a length")
	for size := 4; size < len(good); size++ {
		wantRefusal(t, good[:size], reader.ErrCorrupt, "truncated")
	}
}

func TestPathsThatAreNotFiles(t *testing.T) {
	dir := t.TempDir()
	_, err := reader.Open(dir)
	wantMessage(t, err, dir, "is a directory")
	if _, err := reader.Open(filepath.Join(dir, "absent")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func TestChecksums(t *testing.T) {
	file := countingFile(100, testfile.Options{RowGroupRows: 50, Default: testfile.ColumnOptions{CRC: true}})
	file[bytes.Index(file, []byte{77, 0, 0, 0, 0, 0, 0, 0})] = 200
	f, _ := openSpy(t, file)
	group, _ := f.RowGroup(1)
	_, _, err := scanRows(f, reader.Options{})
	wantMessage(t, err, `spy.parquet: row group 1, column "n", page at byte `, "checksum")
	if place, ok := errors.AsType[*reader.Error](err); !ok || place.Offset != group.Columns[0].Offset || !errors.Is(err, reader.ErrCorrupt) {
		t.Errorf("got %#v", err)
	}
	wantRows(t, f, reader.Options{SkipChecksums: true, Offset: 77, Limit: new(int64(1))}, numbers(200))
}

func bendFooter(bend func(footer testfile.Struct)) testfile.Options {
	return testfile.Options{BendFooter: bend}
}

func setInChunk(id int16, value any) testfile.Options {
	return bendFooter(func(footer testfile.Struct) { footer.At(4, 0, 1, 0, 3)[id] = value })
}

func bendPages(encoding testfile.Encoding, index int, bend func(*testfile.Page)) testfile.Options {
	return testfile.Options{Default: testfile.ColumnOptions{Encoding: encoding}, BendPage: func(p *testfile.Page) {
		if p.Index == index {
			bend(p)
		}
	}}
}

func TestDamagedFilesSayWhy(t *testing.T) {
	const plain, dictionary = testfile.Plain, testfile.RLEDictionary
	for message, opts := range map[string]testfile.Options{
		"fewer rows than its row group":   bendFooter(func(f testfile.Struct) { f.At(4, 0)[3] = int64(101) }),
		"more rows than its row group":    bendFooter(func(f testfile.Struct) { f.At(4, 0)[3] = int64(99) }),
		"has 0 columns":                   bendFooter(func(f testfile.Struct) { f.At(4, 0)[1] = testfile.List{} }),
		"schema ends inside":              bendFooter(func(f testfile.Struct) { f.At(2, 0)[5] = int32(1 << 30) }),
		"outside the file's data":         setInChunk(9, int64(1)<<40),
		"but the schema says INT64":       setInChunk(1, int32(1)),
		"runs past the end of its column": bendPages(plain, 0, func(p *testfile.Page) { p.Header[3] = int32(1 << 30) }),
		"ends early":                      bendPages(plain, 0, func(p *testfile.Page) { p.Values = p.Values[:799] }),
		"levels: ":                        bendPages(plain, 0, func(p *testfile.Page) { p.Def = []byte{99 << 1, 1} }),
		"has no dictionary":               bendPages(plain, 0, func(p *testfile.Page) { p.TypeHeader()[2] = int32(dictionary) }),
		"cannot hold its 1073741824":      bendPages(dictionary, -1, func(p *testfile.Page) { p.TypeHeader()[1] = int32(1 << 30) }),
		"names no algorithm":              bendFooter(func(f testfile.Struct) { f.At(4, 0, 1, 0)[8] = testfile.Struct{1: testfile.Struct{}} }),
		"out of range (size 99)":          bendPages(dictionary, -1, func(p *testfile.Page) { p.TypeHeader()[1] = int32(99) }),
	} {
		t.Run(message, func(t *testing.T) { wantRefusal(t, countingFile(100, opts), reader.ErrCorrupt, message) })
	}
}

func TestUnsupportedFeaturesSaySo(t *testing.T) {
	for message, opts := range map[string]testfile.Options{
		"LZO":                  setInChunk(4, int32(3)),
		"unsupported encoding": bendPages(testfile.Plain, 0, func(p *testfile.Page) { p.TypeHeader()[2] = int32(99) }),
		"another file":         bendFooter(func(f testfile.Struct) { f.At(4, 0, 1, 0)[1] = "other.parquet" }),
	} {
		t.Run(message, func(t *testing.T) {
			wantRefusal(t, countingFile(100, opts), reader.ErrUnsupported, message)
			wantRefusal(t, countingFile(100, opts), reader.ErrUnsupported, "unsupported")
		})
	}
}

func TestImpossibleLevels(t *testing.T) {
	list := []testfile.Node{testfile.ListGroup(testfile.Optional, "l", intLeaf(testfile.Repeated, "x"))}
	write := func(rep, def []byte) []byte {
		column := testfile.Column{Rep: []uint16{0, 1}, Values: []int32{1, 2}}
		return testfile.WriteColumns(list, []testfile.Column{column}, bendPages(testfile.Plain, 0, func(p *testfile.Page) { p.Rep, p.Def = rep, def }))
	}
	// Each pair of bytes is a run: twice its length, and its level.
	wantRefusal(t, write([]byte{4, 1}, []byte{4, 2}), reader.ErrCorrupt, "starts in the middle of a list")
	wantRefusal(t, write([]byte{2, 0, 2, 1}, []byte{4, 3}), reader.ErrCorrupt, "level 3 is above")
	wantRefusal(t, write([]byte{2, 0, 2, 1}, []byte{2, 0, 2, 2}), reader.ErrCorrupt, "list that is null or empty")

	pairs := []testfile.Node{testfile.Group(testfile.Repeated, "p", intLeaf(testfile.Required, "x"), intLeaf(testfile.Required, "y"))}
	uneven := []testfile.Column{{Rep: []uint16{0, 1}, Values: []int32{1, 2}}, {Rep: []uint16{0}, Values: []int32{1}}}
	wantRefusal(t, testfile.WriteColumns(pairs, uneven, testfile.Options{}), reader.ErrCorrupt, "disagree")
}

// In each case the two fields have as many values, but in other rows or other inner lists.
func TestFieldsOfAListMustHaveOneShape(t *testing.T) {
	x, y, ys := intLeaf(testfile.Required, "x"), intLeaf(testfile.Required, "y"), intLeaf(testfile.Repeated, "y")
	pairs := testfile.Group(testfile.Repeated, "p", x, y)
	three := []int32{1, 2, 3}
	for name, c := range map[string]struct {
		root testfile.Node
		x, y testfile.Column
	}{
		"lengths": {pairs, testfile.Column{Rep: []uint16{0, 1, 0}, Values: three}, testfile.Column{Rep: []uint16{0, 0, 1}, Values: three}},
		"empty lists": {
			pairs, testfile.Column{Def: []uint16{0, 1, 1, 1}, Values: three}, testfile.Column{Def: []uint16{1, 1, 1, 0}, Values: three},
		},
		"inner lists": {
			testfile.Group(testfile.Repeated, "outer", pairs),
			testfile.Column{Rep: []uint16{0, 2, 1}, Values: three}, testfile.Column{Rep: []uint16{0, 1, 2}, Values: three},
		},
		"a field that is a list": {
			testfile.Group(testfile.Repeated, "p", x, ys),
			testfile.Column{Rep: []uint16{0, 1, 0}, Values: three}, testfile.Column{Rep: []uint16{0, 2, 0, 1}, Values: []int32{1, 2, 3, 4}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			file := testfile.WriteColumns([]testfile.Node{c.root}, []testfile.Column{c.x, c.y}, testfile.Options{})
			wantRefusal(t, file, reader.ErrCorrupt, "disagree on the lengths")
		})
	}
}

func TestUnambiguousSpecViolationsAreRead(t *testing.T) {
	const plain, dictionary = testfile.Plain, testfile.RLEDictionary
	withDictionary := func(opts testfile.Options) testfile.Options {
		opts.Default.Encoding = dictionary
		return opts
	}
	for name, opts := range map[string]testfile.Options{
		"footer counts no row":     bendFooter(func(f testfile.Struct) { f[3] = int64(0) }),
		"field of the wrong type":  bendFooter(func(f testfile.Struct) { f[6] = int32(7) }),
		"unknown field":            setInChunk(77, testfile.List{testfile.Struct{1: "new"}}),
		"repeated root":            bendFooter(func(f testfile.Struct) { f.At(2, 0)[3] = int32(2) }),
		"chunk size too small":     withDictionary(setInChunk(7, int64(850))),
		"chunk size too large":     setInChunk(7, int64(1)<<40),
		"chunk counts too few":     setInChunk(5, int64(3)),
		"dictionary offset of 0":   setInChunk(11, int64(0)),
		"dictionary offset unset":  withDictionary(bendFooter(func(f testfile.Struct) { c := f.At(4, 0, 1, 0, 3); c[9], c[11] = c[11], nil })),
		"spare bytes after values": bendPages(plain, 0, func(p *testfile.Page) { p.Values = append(p.Values, 1, 2, 3) }),
		"spare levels":             bendPages(plain, 0, func(p *testfile.Page) { p.Def = append(p.Def, 20, 1) }),
		"spare indices":            bendPages(dictionary, 0, func(p *testfile.Page) { p.Values = append(p.Values, 20, 127) }),
		"huge page header":         bendPages(plain, 0, func(p *testfile.Page) { p.Header[50] = make([]byte, 3<<20) }),
	} {
		t.Run(name, func(t *testing.T) {
			want := makeRows(100, func(i int) []any { return []any{int64(i)} })
			wantRows(t, open(t, countingFile(100, opts)), reader.Options{}, want)
		})
	}
}
