package delta

import (
	"bytes"
	"errors"
	"io"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/table/dataset"
	"github.com/parqvec/parqvec/internal/table/deletes"
	"github.com/parqvec/parqvec/internal/table/lake"
	"github.com/parqvec/parqvec/internal/table/listing"
)

// actions are what one file of the log holds, as far as a reader needs it.
type actions struct {
	adds, removes []*dataFile
	sidecars      []string
	protocol      *protocol
	metadata      *metadata
}

type metadata struct {
	Format struct {
		Provider string `json:"provider"`
	} `json:"format"`
	SchemaString     string            `json:"schemaString"`
	PartitionColumns []string          `json:"partitionColumns"`
	Configuration    map[string]string `json:"configuration"`
}

// A dataFile is an add or a remove action.
type dataFile struct {
	path          string // unescaped, and relative to the root if it lies within
	size, modTime int64
	partition     *partition
	stats         []byte // JSON, or a JSON string of it, which few queries need to unquote
	vector        *descriptor
}

// A partition has the text of each value by physical name. The files of a commit or a checkpoint share it.
type partition struct{ texts map[string]*string }

// sharedPartition parses the JSON of some partition values, unless known has them.
func sharedPartition(known map[string]*partition, text []byte) (*partition, error) {
	p := known[string(text)]
	if p != nil {
		return p, nil
	}
	p = new(partition)
	if len(text) > 0 {
		if err := json.Unmarshal(text, &p.texts, lenient); err != nil {
			return nil, errs.Corrupt("partition values: %s", err.Error())
		}
	}
	known[string(text)] = p
	return p, nil
}

// lenient accepts what Spark's parser does. Not looking for repeated names is also faster.
var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

type fileJSON struct {
	Path             string         `json:"path"`
	PartitionValues  jsontext.Value `json:"partitionValues"`
	Size             int64          `json:"size"`
	ModificationTime int64          `json:"modificationTime"`
	Stats            jsontext.Value `json:"stats"`
	DeletionVector   *descriptor    `json:"deletionVector"`
}

type lineJSON struct {
	Add    *fileJSON `json:"add"`
	Remove *struct {
		Path           string      `json:"path"`
		DeletionVector *descriptor `json:"deletionVector"`
	} `json:"remove"`
	Sidecar *struct {
		Path string `json:"path"`
	} `json:"sidecar"`
	Protocol *protocol `json:"protocol"`
	Metadata *metadata `json:"metaData"`
}

// parseActions reads a commit, or a checkpoint in JSON: an action on each line.
func parseActions(text []byte, root lake.Root) (*actions, error) {
	all, partitions := new(actions), map[string]*partition{}
	lines := jsontext.NewDecoder(bytes.NewBuffer(text), lenient)
	for number := 1; ; number++ {
		var line lineJSON
		err := json.UnmarshalDecode(lines, &line)
		switch {
		case errors.Is(err, io.EOF) && number == 1:
			return nil, errs.Corrupt("the commit is empty")
		case err == io.EOF: //nolint:errorlint // a wrapped one is a line that is cut short
			return all, nil
		case err == nil:
			err = all.add(&line, root, partitions)
		}
		if err != nil {
			return nil, errs.Corrupt("action %d: %s", number, err.Error())
		}
	}
}

func (a *actions) add(line *lineJSON, root lake.Root, partitions map[string]*partition) error {
	if add := line.Add; add != nil {
		values, err := sharedPartition(partitions, add.PartitionValues)
		if err != nil {
			return err
		}
		f := &dataFile{size: add.Size, modTime: add.ModificationTime, partition: values, stats: add.Stats, vector: add.DeletionVector}
		if err := f.setPath(add.Path, root); err != nil {
			return err
		}
		a.adds = append(a.adds, f)
	}
	if line.Remove != nil {
		f := &dataFile{vector: line.Remove.DeletionVector}
		if err := f.setPath(line.Remove.Path, root); err != nil {
			return err
		}
		a.removes = append(a.removes, f)
	}
	if line.Sidecar != nil {
		a.sidecars = append(a.sidecars, line.Sidecar.Path)
	}
	if line.Protocol != nil {
		a.protocol = line.Protocol
	}
	if line.Metadata != nil {
		a.metadata = line.Metadata
	}
	return nil
}

func (f *dataFile) setPath(uri string, root lake.Root) error {
	if uri == "" {
		return errs.Corrupt("a file has no path")
	}
	name, err := lake.Unescape(uri)
	f.path = root.Relative(name)
	return err
}

// resolve finds the file and its deletion vector in the file system.
func (f *dataFile) resolve(root lake.Root) (file dataset.File, err error) {
	file.File = listing.File{Size: f.size, ModTime: time.UnixMilli(f.modTime)}
	if file.Path, err = root.Resolve(f.path); err != nil {
		return file, err
	}
	if f.size <= 0 {
		return file, errs.Corrupt("the log says that %s has %d bytes", file.Path, f.size)
	}
	if f.vector != nil {
		file.Deletes = new(deletes.Set)
		file.Deletes.Vector, err = f.vector.resolve(root)
	}
	return file, lake.InFile(file.Path, err)
}
