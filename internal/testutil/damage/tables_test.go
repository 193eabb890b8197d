package damage

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing/fstest"
	"time"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/base/limit"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/internal/testutil/testtable"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/scanexec/storage"
	"github.com/parqvec/parqvec/vector"
)

// A mutator draws a damaged copy of one file of a table.
type mutator func(rng *rand.Rand) []byte

// A fileFormat returns the mutator for a sound file.
type fileFormat func(file []byte, rng *rand.Rand) mutator

func jsonFile(file []byte, _ *rand.Rand) mutator { return newJSONText(file).mutated }

// parquetFile writes the file's rows again, with other encodings and codecs.
func parquetFile(file []byte, rng *rand.Rand) mutator {
	f := must(open(context.Background(), file))
	sound := collect(f.Batches(context.Background(), reader.Options{Threads: 1}))
	check(sound.err)
	opts := testfile.Options{Default: testfile.ColumnOptions{
		Codec: pick(rng, testfile.Uncompressed, testfile.Snappy), Encoding: pick(rng, testfile.Encodings()...), PageV2: oneIn(rng, 2), CRC: true,
	}}
	p := newParquet(f.Schema(), sound.rows, opts)
	return func(rng *rand.Rand) []byte { return fileDamage(anyPart).apply(p, rng) }
}

// padding makes a file so large that any damaged copy fits in its size.
var padding = testfile.Options{Metadata: map[string]string{"padding": strings.Repeat(" ", 2000)}}

// paddedParquetFile keeps the size that the log states for a file with padding.
func paddedParquetFile(file []byte, rng *rand.Rand) mutator {
	mutate := parquetFile(file, rng)
	return func(rng *rand.Rand) []byte {
		damaged := mutate(rng)
		at := min(max(footerStart(damaged), 0), len(damaged))
		return slices.Insert(damaged, at, make([]byte, max(len(file)-len(damaged), 0))...)
	}
}

// vectorFile damages the bitmap of the file's last deletion vector and mends its CRC, or damages anything.
func vectorFile(file []byte, _ *rand.Rand) mutator {
	const lengthSize, magic = 4, "\xd1\xd3\x39\x64"
	start := bytes.LastIndex(file, []byte(magic))
	size := int(binary.BigEndian.Uint32(file[start-lengthSize:]))
	return func(rng *rand.Rand) []byte {
		if oneIn(rng, 8) {
			return mutateBytes(rng, file)
		}
		bitmap := slices.Clone(file[start:][:size])
		mutateInPlace(rng, bitmap[len(magic):pick(rng, size, min(size, 40))])
		return slices.Concat(file[:start-lengthSize], testtable.Framed(bitmap))
	}
}

var tableSchema = &vector.Schema{Fields: []vector.Field{
	{ID: 1, Name: "id", Type: vector.Type{Kind: vector.KindInt64}, Nullable: true},
	{ID: 2, Name: "part", Type: vector.Type{Kind: vector.KindInt32}, Nullable: true},
	{ID: 3, Name: "name", Type: vector.Type{Kind: vector.KindString}, Nullable: true},
	{ID: 4, Name: "at", Type: vector.Type{Kind: vector.KindTimestamp, Unit: time.Microsecond, UTC: true}, Nullable: true},
}}

// tableRows returns rows of one partition, with ids from 100 times its number.
func tableRows(part, numRows int) (rows [][]any) {
	for i := range numRows {
		rows = append(rows, []any{int64(100*part + i), int32(part), fmt.Sprint("n", i%3), time.Unix(int64(i), 0).UTC()})
	}
	return rows
}

// randomPositions draws at least one of so many rows: a run of them, or scattered ones.
func randomPositions(rng *rand.Rand, numRows int) []uint64 {
	positions, isRun := []uint64{0}, oneIn(rng, 3)
	for i := 1; i < numRows-1; i++ {
		if isRun || rng.IntN(5) < 3 {
			positions = append(positions, uint64(i))
		}
	}
	return positions
}

// deltaTable has two files and two commits, the second of which adds a deletion vector.
func deltaTable(rng *rand.Rand, storage testtable.VectorStorage) *testtable.Table {
	t := testtable.New(tableSchema, pick(rng, nil, []string{"part"})...)
	t.Mapping, t.ParsedStats = pick(rng, "", "", "name", "id"), oneIn(rng, 2)
	f := t.Append(tableRows(0, 10))
	t.Append(tableRows(1, 2))
	t.Commit()
	t.Delete(f, storage, randomPositions(rng, 10)...)
	t.Commit()
	return t
}

func anyStorage(rng *rand.Rand) testtable.VectorStorage {
	return testtable.VectorStorage(rng.IntN(int(testtable.NumVectorStorages)))
}

func inDeltaCommits(rng *rand.Rand) original {
	return inTable(rng, deltaTable(rng, anyStorage(rng)).Files, "t/_delta_log/*.json", jsonFile)
}

func inDeltaCheckpoints(rng *rand.Rand) original {
	t := deltaTable(rng, anyStorage(rng))
	t.Checkpoint(testtable.CheckpointKind(rng.IntN(int(testtable.NumCheckpointKinds))))
	t.CleanUp(t.Version)
	pattern := "t/_delta_log/*.checkpoint.*"
	if sidecars := "t/_delta_log/_sidecars/*"; must(fs.Glob(t.Files, sidecars)) != nil && oneIn(rng, 2) {
		pattern = sidecars
	}
	return inTable(rng, t.Files, pattern, func(file []byte, rng *rand.Rand) mutator {
		if file[0] == '{' {
			return jsonFile(file, rng)
		}
		return parquetFile(file, rng)
	})
}

// inDeltaVectors sometimes deletes so many rows that Roaring stores them as bits, in place of a list or runs.
func inDeltaVectors(rng *rand.Rand) original {
	schema := &vector.Schema{Fields: tableSchema.Fields[:1]}
	rows := tableRows(0, pick(rng, 10, 10, 100, 100, 100, 300, 300, 9000))
	file := testfile.Write(schema, mapped(rows, func(row []any) []any { return row[:1] }), testfile.Options{})
	return inTable(rng, testtable.WithDeletes(schema, file, randomPositions(rng, len(rows))).Files, "t/deletion_vector_*", vectorFile)
}

func mapped[T, U any](all []T, f func(T) U) (results []U) {
	for _, one := range all {
		results = append(results, f(one))
	}
	return results
}

// icebergTable has two data files, and deletes of all three kinds.
func icebergTable(rng *rand.Rand) fstest.MapFS {
	t := testtable.NewIceberg(tableSchema, pick(rng, [][]testtable.PartitionField{
		nil, {{SourceID: 2, Transform: "identity"}}, {{SourceID: 2, Transform: "bucket[4]"}, {SourceID: 4, Transform: "day"}},
		{{SourceID: 3, Transform: "truncate[1]"}},
	}...)...)
	t.Options, t.Merge = padding, true
	a, b := t.Append(tableRows(0, 10)), t.Append(tableRows(1, 10))
	t.Commit()
	t.DeletePositions(map[*testtable.Entry][]uint64{a: randomPositions(rng, 6)})
	t.DeleteByVector(b, randomPositions(rng, 10)...)
	t.DeleteEqual(a.Partition, pick(rng, []int32{1}, []int32{3}, []int32{1, 3, 4}), tableRows(0, 9)[7:])
	t.Commit()
	maps.DeleteFunc(t.Files, func(name string, _ *fstest.MapFile) bool { // the manifests that only the first snapshot has
		return strings.Contains(name, "manifest-") && !bytes.Contains(t.Files[manifestList].Data, []byte(path.Base(name)))
	})
	return t.Files
}

const manifestList = "t/metadata/snap-2.avro"

func inIceberg(pattern string, format fileFormat) func(*rand.Rand) original {
	return func(rng *rand.Rand) original { return inTable(rng, icebergTable(rng), pattern, format) }
}

func inSinkLog(rng *rand.Rand) original {
	files, log := fstest.MapFS{}, "v1\n"
	for part := range 2 {
		name := fmt.Sprintf("t/k=%d/part.parquet", part)
		files[name] = &fstest.MapFile{Data: testfile.Write(tableSchema, tableRows(part, 3), testfile.Options{})}
		log += fmt.Sprintf(`{"path":"file:///%s","size":%d,"isDir":false,"modificationTime":1,"action":"add"}`+"\n", name, len(files[name].Data))
	}
	files["t/_spark_metadata/"+pick(rng, "0", "9.compact")] = &fstest.MapFile{Data: []byte(log)}
	return inTable(rng, files, "t/_spark_metadata/*", jsonFile)
}

// inTable damages one of the files that match a pattern.
func inTable(rng *rand.Rand, files fstest.MapFS, pattern string, format fileFormat) original {
	if sound := scanTable(context.Background(), files, nil); sound.err != nil || len(sound.rows) == 0 {
		panic(fmt.Sprintf("the original gives %d rows, and the error %v", len(sound.rows), sound.err))
	}
	name := pick(rng, must(fs.Glob(files, pattern))...)
	sound := files[name].Data
	mutate := format(sound, rng)
	return func(rng *rand.Rand) input {
		data := sound
		for bytes.Equal(data, sound) {
			data = mutate(rng)
		}
		damaged := maps.Clone(files)
		damaged[name] = &fstest.MapFile{Data: data}
		if strings.Contains(name, "manifest-") {
			damaged[manifestList] = &fstest.MapFile{Data: withManifestLength(files[manifestList].Data, path.Base(name), len(sound), len(data))}
		}
		where := pick(rng, nil, nil, nil, filter.Lt("id", 8), filter.Or(filter.Eq("part", 1), filter.IsNull("name")),
			filter.And(filter.Like("name", "n%"), filter.Gt("at", time.Unix(3, 0))))
		return func(ctx context.Context) outcome { return scanTable(ctx, damaged, where) }
	}
}

var limitOptions = func() map[string]string {
	options := map[string]string{}
	for name, value := range (*limit.Limits)(&limits).Changed() {
		options["max"+name] = fmt.Sprint(value)
	}
	return options
}()

// scanTable has a session of its own, so that no scan sees what another has cached.
func scanTable(ctx context.Context, files fstest.MapFS, where *filter.Predicate) outcome {
	session := scanexec.NewSession()
	check(session.Set("parqvec.threads", "1"))
	frame, err := session.Load(ctx, scanexec.LoadOptions{FS: storage.FromFS(files), Options: limitOptions}, testtable.Root)
	if err != nil {
		return outcome{err: err}
	}
	if where != nil {
		if filtered, err := frame.Where(where); err == nil { // the filter may no longer fit the schema
			frame = filtered
		}
	}
	return collect(frame.Batches(ctx))
}
