package iceberg

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zstd"
	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"github.com/parqvec/parqvec/internal/base/cache"
	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/base/limit"
	"github.com/parqvec/parqvec/internal/table/lake"
)

// An avroFile is an object container file: a header with the schema, and then blocks of records. The
// library's own reader would parse the schema again for each of a table's thousands of manifests.
type avroFile struct {
	avroHeader
	schema *avro.Schema
	blocks []byte
}

type avroHeader struct {
	Magic [4]byte           `avro:"magic"`
	Meta  map[string][]byte `avro:"meta"`
	Sync  [16]byte          `avro:"sync"`
}

var headerSchema = sync.OnceValue(func() *avro.Schema { return avro.MustSchemaFor[avroHeader]() })

const (
	maxAvroSchemas = 64
	maxBlockBytes  = 256 << 20 // writers end a block at about 64 KiB, or put a whole manifest in one
	// minBlockBound is the window of zstd's usual levels. Its decoder refuses a window above the bound on its output.
	minBlockBound = 8 << 20
)

// avroSchemas caches the writers' schemas by their text.
type avroSchemas struct {
	once   sync.Once
	byText cache.Map[string, *avro.Schema]
}

func (s *avroSchemas) open(data []byte) (f avroFile, err error) {
	if !bytes.HasPrefix(data, []byte("Obj\x01")) {
		return f, errs.Corrupt("it is not an Avro file")
	}
	if f.blocks, err = headerSchema().Decode(data, &f.avroHeader, avro.AliasInput()); err == nil {
		s.once.Do(func() { s.byText.Max = maxAvroSchemas })
		text := f.Meta["avro.schema"]
		f.schema, err = s.byText.Get(string(text), func() (*avro.Schema, error) { return parseByFieldID(text) })
	}
	if err != nil {
		return f, errs.Corrupt("its Avro header: %s", err.Error())
	}
	return f, nil
}

// parseByFieldID parses a schema in which each field is named after its id, as f100, since writers' names
// vary. It leaves logical types out, so that values come as they are stored.
func parseByFieldID(text []byte) (*avro.Schema, error) {
	var tree any
	if err := json.Unmarshal(text, &tree); err != nil {
		return nil, err
	}
	if err := checkAvroCost(tree); err != nil {
		return nil, err
	}
	renameFields(tree, false)
	text, err := json.Marshal(tree)
	if err != nil {
		return nil, err
	}
	return avro.Parse(string(text), avro.WithLaxNames(nil))
}

const partitionID = 102

// pairNames has one name for the keys of all maps of statistics, and one for their values.
var pairNames = map[float64]string{
	119: "key", 121: "key", 138: "key", 126: "key", 129: "key",
	120: "value", 122: "value", 139: "value", 127: "value", 130: "value",
}

func renameFields(node any, isPartition bool) {
	if union, ok := node.([]any); ok {
		for _, branch := range union {
			renameFields(branch, isPartition)
		}
	}
	object, ok := node.(map[string]any)
	if !ok {
		return
	}
	delete(object, "logicalType")
	renameFields(object["items"], false)
	fields, _ := object["fields"].([]any)
	for i, field := range fields {
		field, ok := field.(map[string]any)
		if !ok {
			continue
		}
		id, hasID := field["field-id"].(float64)
		switch name, isPair := pairNames[id]; {
		case isPartition: // its fields are those of the spec, in order
			field["name"] = partitionName(i)
		case isPair:
			field["name"] = name
		case hasID:
			field["name"] = fmt.Sprintf("f%.0f", id)
		default:
			field["name"] = fmt.Sprint("unknown", i)
		}
		delete(field, "default")
		delete(field, "aliases")
		renameFields(field["type"], !isPartition && id == partitionID)
	}
}

func partitionName(position int) string { return fmt.Sprint("p", position) }

// each decodes every record into the struct that record points at, and calls use. The struct may lack
// fields. Its strings and byte slices point into a block, and so keep all of that in memory.
func (f *avroFile) each(ctx context.Context, in *lake.LogReader, record any, use func() error) error {
	codec, err := f.codec()
	if err != nil {
		return err
	}
	if codec != nil {
		defer codec.Close()
	}
	options := []avro.Opt{avro.AliasInput(), avro.SkipUnknown()}
	most := min(max(in.Limits.Of(limit.LogBytes), minBlockBound), maxBlockBytes)
	for len(f.blocks) > 0 && ctx.Err() == nil {
		count, block, err := f.nextBlock(codec, most)
		if errors.Is(err, errLargeBlock) {
			return cmp.Or(in.Charge(most+1), errs.Limit("an Avro block expands to more than %d bytes", most))
		}
		if err != nil {
			return errs.Corrupt("an Avro block: %s", err.Error())
		}
		if err := in.Charge(int64(len(block))); err != nil {
			return err
		}
		for range count {
			if block, err = f.schema.Decode(block, record, options...); err != nil {
				return errs.Corrupt("an Avro record: %s", err.Error())
			}
			if err := use(); err != nil {
				return err
			}
		}
		if len(block) > 0 {
			return errs.Corrupt("an Avro block has more than its %d records", count)
		}
	}
	return ctx.Err()
}

func (f *avroFile) codec() (ocf.Codec, error) {
	switch name := string(f.Meta["avro.codec"]); name {
	case "", "null":
		return nil, nil
	case "deflate":
		return inflaters.Get().(*inflater), nil
	case "snappy":
		return ocf.SnappyCodec(), nil
	case "zstandard":
		return ocf.ZstdCodec(nil, nil)
	default:
		return nil, errs.Unsupported("the Avro codec %.40q is not supported", name)
	}
}

// An inflater is the deflate codec, with a decoder that lasts. The library's makes one of 40 KB for
// each block, and pyiceberg writes a block for each record.
type inflater struct {
	ocf.Codec
	src     bytes.Reader
	decoder io.ReadCloser
}

var inflaters = sync.Pool{New: func() any {
	z := &inflater{Codec: ocf.DeflateCodec(flate.DefaultCompression)}
	z.decoder = flate.NewReader(&z.src)
	return z
}}

func (z *inflater) DecompressBounded(src []byte, most int64) ([]byte, error) {
	z.src.Reset(src)
	if err := z.decoder.(flate.Resetter).Reset(&z.src, nil); err != nil {
		return nil, err
	}
	block, err := io.ReadAll(io.LimitReader(z.decoder, most+1))
	if int64(len(block)) > most {
		return nil, errLargeBlock
	}
	return block, err
}

func (z *inflater) Close() error {
	z.src.Reset(nil)
	inflaters.Put(z)
	return nil
}

var errLargeBlock = errors.New("the block expands beyond its bound")

// decompressBlock returns errLargeBlock rather than allocate more than most bytes.
func decompressBlock(codec ocf.Codec, block []byte, most int64) ([]byte, error) {
	if size, _ := binary.Uvarint(block); codec.Name() == "snappy" && size > uint64(most) {
		return nil, errLargeBlock
	}
	block, err := codec.(ocf.BoundedDecompressor).DecompressBounded(block, most)
	if errors.Is(err, zstd.ErrDecoderSizeExceeded) || errors.Is(err, zstd.ErrWindowSizeExceeded) {
		return nil, errLargeBlock
	}
	return block, err
}

func (f *avroFile) nextBlock(codec ocf.Codec, most int64) (count int64, block []byte, err error) {
	count, countSize := binary.Varint(f.blocks)
	rest := f.blocks[max(countSize, 0):]
	size, sizeSize := binary.Varint(rest)
	rest = rest[max(sizeSize, 0):]
	if countSize <= 0 || sizeSize <= 0 || size < 0 || size > int64(len(rest)) || !bytes.HasPrefix(rest[size:], f.Sync[:]) {
		return 0, nil, fmt.Errorf("it is cut short, or lacks its sync marker")
	}
	block, f.blocks = rest[:size], rest[int(size)+len(f.Sync):]
	if codec != nil {
		block, err = decompressBlock(codec, block, most)
	}
	if err == nil && (count < 0 || count > int64(len(block))) {
		err = fmt.Errorf("%d bytes cannot hold %d records", len(block), count)
	}
	return count, block, err
}
