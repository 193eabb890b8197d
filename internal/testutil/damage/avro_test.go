package damage

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/twmb/avro/ocf"
)

// A container is an Avro file, taken apart.
type container struct {
	schema []byte
	codec  string
	blocks []block
}

type block struct {
	count int64
	data  []byte
}

const syncMarker = "0123456789abcdef"

// parseContainer reads a file of package testtable, which has no codec.
func parseContainer(file []byte) container {
	rest := bytes.NewBuffer(bytes.TrimPrefix(file, []byte("Obj\x01\x02\x16avro.schema")))
	number := func() int64 { return must(binary.ReadVarint(rest)) }
	c := container{schema: rest.Next(int(number())), codec: "null"}
	for rest.Next(1 + len(syncMarker)); rest.Len() > 0; rest.Next(len(syncMarker)) {
		c.blocks = append(c.blocks, block{number(), rest.Next(int(number()))})
	}
	return c
}

func (c container) encode() []byte {
	file := []byte("Obj\x01\x04")
	appendWithLength := func(data []byte) { file = append(binary.AppendVarint(file, int64(len(data))), data...) }
	for _, text := range [][]byte{[]byte("avro.schema"), c.schema, []byte("avro.codec"), []byte(c.codec)} {
		appendWithLength(text)
	}
	file = append(file, "\x00"+syncMarker...)
	for _, b := range c.blocks {
		file = binary.AppendVarint(file, b.count)
		appendWithLength(b.data)
		file = append(file, syncMarker...)
	}
	return file
}

var avroCodecs = sync.OnceValue(func() []ocf.Codec {
	return []ocf.Codec{ocf.DeflateCodec(flate.HuffmanOnly), ocf.SnappyCodec(), must(ocf.ZstdCodec(nil, nil))}
})

// compress gives the blocks the codec's checksums too.
func (c *container) compress(codec ocf.Codec) {
	c.codec = codec.Name()
	for i := range c.blocks {
		c.blocks[i].data = must(codec.Compress(c.blocks[i].data))
	}
}

// avroFile damages the schema, the records, a block's count, its compressed bytes, or the framing.
func avroFile(file []byte, _ *rand.Rand) mutator {
	sound := parseContainer(file)
	schema := newJSONText(sound.schema)
	return func(rng *rand.Rand) []byte {
		c := sound
		c.blocks = slices.Clone(c.blocks)
		b := &c.blocks[rng.IntN(len(c.blocks))]
		switch rng.IntN(10) {
		case 0:
			return mutateBytes(rng, file)
		case 1:
			b.count = extremeNumber(rng, b.count)
		case 2:
			c.compress(pick(rng, avroCodecs()...))
			b.data = mutateBytes(rng, b.data)
		case 3, 4:
			c.schema = schema.mutated(rng)
		default:
			b.data = mutateBytes(rng, b.data)
			if oneIn(rng, 4) {
				c.compress(pick(rng, avroCodecs()...))
			}
		}
		return c.encode()
	}
}

// withManifestLength returns a manifest list in which one manifest has another length.
func withManifestLength(list []byte, name string, old, length int) []byte {
	c := parseContainer(list)
	for i := range c.blocks {
		c.blocks[i].data = bytes.ReplaceAll(c.blocks[i].data,
			binary.AppendVarint([]byte(name), int64(old)), binary.AppendVarint([]byte(name), int64(length)))
	}
	return c.encode()
}
