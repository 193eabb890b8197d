package iceberg

import (
	"encoding/binary"
	"errors"
	"runtime"
	"strings"
	"testing"

	"github.com/twmb/avro/ocf"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/base/limit"
	"github.com/parqvec/parqvec/internal/table/lake"
)

// fileOfOneBlock states that the block has one record.
func fileOfOneBlock(codec string, block []byte) avroFile {
	f := avroFile{avroHeader: avroHeader{Meta: map[string][]byte{"avro.codec": []byte(codec)}}}
	f.blocks = append(append(binary.AppendVarint([]byte{2}, int64(len(block))), block...), f.Sync[:]...)
	return f
}

func TestAvroBlocksHaveAFixedLimit(t *testing.T) {
	f := fileOfOneBlock("snappy", binary.AppendUvarint(nil, 256<<20+1)) // a Snappy block starts with its size
	err := f.each(t.Context(), new(lake.LogReader), new(entryRecord), func() error { return nil })
	if !errors.Is(err, errs.ErrLimit) || !strings.Contains(err.Error(), "more than 268435456 bytes") {
		t.Errorf("got the error %v", err)
	}
}

func TestAvroBlocksExpandOnlyAsFarAsLogBytes(t *testing.T) {
	zeros := make([]byte, 64<<20)
	zstandard, err := ocf.ZstdCodec(nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer zstandard.Close()
	for _, codec := range []ocf.Codec{ocf.DeflateCodec(1), ocf.SnappyCodec(), zstandard} {
		block, err := codec.Compress(zeros)
		if err != nil {
			t.Fatal(err)
		}
		f := fileOfOneBlock(codec.Name(), block)

		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		err = f.each(t.Context(), &lake.LogReader{Limits: limit.Limits{LogBytes: 1 << 20}}, new(entryRecord), func() error { return nil })
		runtime.ReadMemStats(&after)
		if !errors.Is(err, errs.ErrLimit) || !strings.Contains(err.Error(), "LogBytes") {
			t.Errorf("%s: got the error %v", codec.Name(), err)
		}
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated >= uint64(len(zeros)) {
			t.Errorf("%s: allocated %d bytes", codec.Name(), allocated)
		}
	}
}
