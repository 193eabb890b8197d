package iceberg

import (
	"bytes"
	"context"
	"strconv"
	"strings"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/table/lake"
)

// The structs here have Avro's fields by their ids. See parseByFieldID.

// A manifest is an item of a manifest list.
type manifest struct {
	Path        string         `avro:"f500"`
	Length      int64          `avro:"f501"`
	SpecID      int32          `avro:"f502"`
	Partitions  []fieldSummary `avro:"f507"`
	Sequence    int64          `avro:"f515"`
	KeyMetadata []byte         `avro:"f519"`

	isUnlisted bool // a snapshot of format 1 names it, and only its own header has its spec
}

// A fieldSummary bounds one partition field in all files of a manifest.
type fieldSummary struct {
	HasNull *bool   `avro:"f509"`
	HasNaN  *bool   `avro:"f518"`
	Lower   *[]byte `avro:"f510"`
	Upper   *[]byte `avro:"f511"`
}

// The statuses of an entry, and the contents of a file.
const (
	statusDeleted = 2

	contentData, contentPositions, contentEqualities = 0, 1, 2
)

// An entry is a data file or a delete file.
type entry struct {
	fileRecord
	sequence  int64
	spec      *spec
	partition [][]byte // see spec.encode
}

type fileRecord struct {
	Content     int32   `avro:"f134"`
	Path        string  `avro:"f100"`
	Format      string  `avro:"f101"`
	NumRows     int64   `avro:"f103"`
	Size        int64   `avro:"f104"`
	KeyMetadata []byte  `avro:"f131"`
	EqualityIDs []int32 `avro:"f135"`
	DataPath    string  `avro:"f143"` // of the one file that a delete file is for, or ""
	Offset      int64   `avro:"f144"` // of a deletion vector
	Length      int64   `avro:"f145"`

	Partition map[string]any `avro:"f102"`
}

// A pair is an entry of a map by field id.
type pair[T any] struct {
	Key   int32 `avro:"key"`
	Value T     `avro:"value"`
}

// valueOf takes nil for an absent map.
func valueOf[T any](pairs *[]*pair[T], id int32) (value T, found bool) {
	if pairs == nil {
		return value, false
	}
	for _, p := range *pairs {
		if p != nil && p.Key == id {
			return p.Value, true
		}
	}
	return value, false
}

type entryRecord struct {
	Status   int32  `avro:"f0"`
	Sequence *int64 `avro:"f3"`
	File     struct {
		fileRecord
		metrics
	} `avro:"f2"`
}

// metrics has pointers because the library decodes optional arrays of records without reflection only in that form.
type metrics struct {
	ValueCounts *[]*pair[int64]  `avro:"f109"`
	NullCounts  *[]*pair[int64]  `avro:"f110"`
	NaNCounts   *[]*pair[int64]  `avro:"f137"`
	Lower       *[]*pair[[]byte] `avro:"f125"`
	Upper       *[]*pair[[]byte] `avro:"f128"`
}

// readAvro reads a file that the metadata names. size is 0 if it is unknown.
func (x *index) readAvro(ctx context.Context, in *lake.LogReader, name string, size int64, use func(*avroFile) error) error {
	path, err := x.resolve(name)
	if err != nil {
		return err
	}
	data, err := in.ReadSized(ctx, path, size)
	if err != nil {
		return err
	}
	f, err := x.avro.open(data)
	if err == nil {
		err = use(&f)
	}
	return lake.InFile(path, err)
}

func (x *index) readManifestList(ctx context.Context, in *lake.LogReader) ([]manifest, error) {
	manifests := []manifest{}
	if x.snapshot.ManifestList == "" {
		for _, path := range x.snapshot.Manifests {
			manifests = append(manifests, manifest{Path: path, isUnlisted: true})
		}
		return manifests, nil
	}
	err := x.readAvro(ctx, in, x.snapshot.ManifestList, 0, func(f *avroFile) error {
		m := manifest{SpecID: -1}
		return f.each(ctx, in, &m, func() error {
			if m.KeyMetadata != nil {
				return errEncrypted
			}
			manifests, m = append(manifests, m), manifest{SpecID: -1}
			return in.Charge(bytesPerEntry)
		})
	})
	if err != nil {
		return nil, err
	}
	return manifests, nil
}

// bytesPerEntry is about what a manifest or an entry takes in memory besides its texts.
const bytesPerEntry = 256

// readManifest returns the live files of a manifest that the pruner keeps.
func (x *index) readManifest(ctx context.Context, in *lake.LogReader, m *manifest, p *pruner) (kept []entry, err error) {
	err = x.readAvro(ctx, in, m.Path, m.Length, func(f *avroFile) error {
		specID := int64(m.SpecID)
		if m.isUnlisted {
			specID, _ = strconv.ParseInt(string(f.Meta["partition-spec-id"]), 10, 32) // 0 if it is absent
		}
		s := x.specs[int32(specID)]
		if s == nil {
			return errs.Corrupt("the table has no partition spec %d", specID)
		}
		var r entryRecord
		e := entry{spec: s}
		return f.each(ctx, in, &r, func() (err error) {
			if r.Status == statusDeleted {
				return nil
			}
			if e.partition, err = s.encode(e.partition, r.File.Partition); err != nil || !p.keepsFile(s, e.partition, &r) {
				return err
			}
			e.fileRecord, e.sequence = r.File.fileRecord, m.Sequence
			if r.Sequence != nil {
				e.sequence = *r.Sequence
			}
			kept = append(kept, e.detached(&r.File.metrics))
			return in.Charge(bytesPerEntry)
		})
	})
	return kept, err
}

// filePathID is the field id of the paths in a file of position deletes.
const filePathID = 2147483546

// detached returns a copy that shares no memory with the decoder.
func (e entry) detached(m *metrics) entry {
	if lower, ok := valueOf(m.Lower, filePathID); ok && e.DataPath == "" && e.Content == contentPositions {
		if upper, _ := valueOf(m.Upper, filePathID); bytes.Equal(lower, upper) {
			e.DataPath = string(lower)
		}
	}
	e.Path, e.Format, e.DataPath = strings.Clone(e.Path), strings.Clone(e.Format), strings.Clone(e.DataPath)
	e.KeyMetadata, e.EqualityIDs, e.Partition = bytes.Clone(e.KeyMetadata), append([]int32(nil), e.EqualityIDs...), nil
	e.partition = append([][]byte(nil), e.partition...)
	for i := range e.partition {
		e.partition[i] = bytes.Clone(e.partition[i])
	}
	return e
}
