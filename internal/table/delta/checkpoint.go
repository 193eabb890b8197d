package delta

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/batchdata"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/table/lake"
	"github.com/parqvec/parqvec/internal/text/render"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

// A checkpoint in Parquet has a struct column for each kind of action, and one action in each row. Its remove
// actions are only for cleaning up. These are the columns that each step reads, if the file has them.
var (
	wantsMetadata = []string{
		"protocol.minReaderVersion", "protocol.readerFeatures",
		"metaData.format.provider", "metaData.schemaString", "metaData.partitionColumns", "metaData.configuration",
	}
	wantsFiles = []string{"add.path", "add.partitionValues", "add.size", "add.modificationTime", "add.deletionVector", "sidecar.path"}
	wantsStats = append(slices.Clip(wantsFiles), "add.stats", "add.stats_parsed")
)

// bytesPerAction is about what an action takes in memory besides its texts.
const bytesPerAction = 128

func readCheckpoint(ctx context.Context, in *lake.LogReader, root lake.Root, path string, size int64, wanted []string) (*actions, error) {
	f, err := in.OpenParquet(ctx, path, size)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	c := &checkpointReader{in: in, root: root, partitions: map[string]*partition{}}
	present := slices.DeleteFunc(slices.Clone(wanted), func(name string) bool { return !hasField(f.Schema().Fields, name) })
	if !hasField(f.Schema().Fields, "add.path") && !hasField(f.Schema().Fields, "sidecar.path") && !hasField(f.Schema().Fields, "protocol") {
		return nil, errs.Corrupt("%s does not have the columns of a checkpoint", path)
	}
	if err := in.Charge(min(f.NumRows(), 1<<40) * bytesPerAction); err != nil {
		return nil, lake.InFile(path, err)
	}
	for batch, err := range f.Batches(ctx, reader.Options{Columns: present, Threads: 1}) {
		if err == nil {
			err = c.addBatch(batch)
		}
		if err != nil {
			return nil, lake.InFile(path, err)
		}
	}
	return &c.actions, nil
}

func hasField(fields []vector.Field, path string) bool {
	name, rest, isNested := strings.Cut(path, ".")
	i := (&vector.Schema{Fields: fields}).Index(name)
	return i >= 0 && (!isNested || fields[i].Type.Kind == vector.KindStruct && hasField(fields[i].Type.Fields, rest))
}

type checkpointReader struct {
	actions
	in         *lake.LogReader
	root       lake.Root
	partitions map[string]*partition
	text       bytes.Buffer
}

func (c *checkpointReader) addBatch(batch *vector.Batch) error {
	for i := range batch.NumColumns() {
		v, data := batch.Column(i), batchdata.Of(batch).Columns[i]
		if data.Nulls == data.Len {
			continue
		}
		var err error
		if v.Name() == "add" {
			err = c.addFiles(v, data)
		} else {
			err = c.addOthers(v)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// addOthers reads the few actions of other kinds by way of their JSON, which is that of a commit.
func (c *checkpointReader) addOthers(v vector.Vector) error {
	var line lineJSON
	into := map[string]any{"protocol": &line.Protocol, "metaData": &line.Metadata, "sidecar": &line.Sidecar}[v.Name()]
	values, err := render.NewValues(v, &c.text)
	for row := 0; row < v.Len() && err == nil; row++ {
		if !v.IsNull(row) {
			line = lineJSON{}
			if err = c.decode(values, row, into); err == nil {
				err = c.add(&line, c.root, nil)
			}
		}
	}
	return err
}

// print returns the JSON of a value, which is valid until the next call.
func (c *checkpointReader) print(values *render.Values, row int) ([]byte, error) {
	c.text.Reset()
	if err := values.Write(row); err != nil {
		return nil, err
	}
	return c.text.Bytes(), c.in.Charge(int64(c.text.Len()))
}

func (c *checkpointReader) decode(values *render.Values, row int, into any) error {
	text, err := c.print(values, row)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, into, lenient); err != nil {
		return errs.Corrupt("%s", err.Error())
	}
	return nil
}

// addColumns are the fields of a batch's add actions. Those that the file lacks or that hold only nulls are nil.
type addColumns struct {
	path, stats, size, modTime   *column.Data
	partitions, vectors, structs *render.Values
}

func (c *checkpointReader) columnsOf(v vector.Vector, data *column.Data) (a addColumns, err error) {
	for i, field := range v.Type().Fields {
		part, _ := v.Field(i)
		plain := func(kind vector.Kind) *column.Data {
			if field.Type.Kind != kind {
				err = errs.Corrupt("the column add.%s of a checkpoint cannot be %v", field.Name, field.Type)
			}
			return data.Children[i]
		}
		if part.NullCount() == part.Len() {
			continue
		}
		switch field.Name {
		case "path":
			a.path = plain(vector.KindString)
		case "stats":
			a.stats = plain(vector.KindString)
		case "size":
			a.size = plain(vector.KindInt64)
		case "modificationTime":
			a.modTime = plain(vector.KindInt64)
		case "partitionValues":
			a.partitions, err = render.NewValues(part, &c.text)
		case "deletionVector":
			a.vectors, err = render.NewValues(part, &c.text)
		case "stats_parsed":
			a.structs, err = render.NewValues(part, &c.text)
		}
		if err != nil {
			break
		}
	}
	return a, err
}

func (c *checkpointReader) addFiles(v vector.Vector, data *column.Data) error {
	a, err := c.columnsOf(v, data)
	for row := 0; row < data.Len && err == nil; row++ {
		if !data.IsNull(row) {
			err = c.addFile(&a, row)
		}
	}
	return err
}

func (c *checkpointReader) addFile(a *addColumns, row int) error {
	path, stats := bytesAt(a.path, row), bytesAt(a.stats, row)
	err := c.in.Charge(int64(len(path) + len(stats)))
	if err == nil && len(stats) == 0 && a.structs != nil {
		stats, err = c.print(a.structs, row)
	}
	if err != nil {
		return err
	}
	f := &dataFile{size: intAt(a.size, row), modTime: intAt(a.modTime, row), stats: bytes.Clone(stats)}
	c.adds = append(c.adds, f)
	if a.vectors != nil {
		if err := c.decode(a.vectors, row, &f.vector); err != nil {
			return err
		}
	}
	if f.partition, err = c.partitionAt(a.partitions, row); err != nil {
		return err
	}
	return f.setPath(string(path), c.root)
}

func (c *checkpointReader) partitionAt(values *render.Values, row int) (_ *partition, err error) {
	var text []byte
	if values != nil {
		if text, err = c.print(values, row); err != nil {
			return nil, err
		}
	}
	return sharedPartition(c.partitions, text)
}

func bytesAt(d *column.Data, row int) []byte {
	if d == nil {
		return nil
	}
	return d.Slot(row)
}

func intAt(d *column.Data, row int) int64 {
	if d == nil {
		return 0
	}
	return mem.Cast[int64](d.Values)[row]
}
