package deletes

import (
	"math/rand/v2"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/parqvec/parqvec/internal/base/limit"
	"github.com/parqvec/parqvec/internal/columnar/kernel"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/internal/testutil/testtable"
	"github.com/parqvec/parqvec/scanexec/storage"
)

const vectorTestRows = 6 << 16

// drawPositions gives each container its own kind: none, an array, one at the border to a bitmap, a bitmap, runs or all.
func drawPositions(rng *rand.Rand) (positions []uint64) {
	for container := range 1 + rng.IntN(vectorTestRows>>16) {
		kind, run := rng.IntN(7), 100+rng.IntN(3000)
		for i := range 1 << 16 {
			if [...]bool{false, i%run == 7, i%16 == 15, i%16 == 15 || i == 0, i*run%7 < 2, i/run%2 == 0, true}[kind] {
				positions = append(positions, uint64(container<<16+i))
			}
		}
	}
	return positions
}

func readVector(t *testing.T, v *Vector, file []byte) ([]uint64, error) {
	p := &Positions{numRows: vectorTestRows, limits: limit.Limits{}}
	err := v.addTo(t.Context(), p, storage.FromFS(fstest.MapFS{"v": {Data: file}}))
	return p.deleted, err
}

func TestBitmapsOfTheRoaringLibrary(t *testing.T) {
	for seed := range testfile.Seeds(32) {
		positions := drawPositions(rand.New(rand.NewPCG(seed, 0)))
		var want []uint64
		for _, position := range positions {
			for len(want) <= int(position/64) {
				want = append(want, 0)
			}
			want[position/64] |= 1 << (position % 64)
		}
		bitmap, count := testtable.Bitmap(positions)
		got, err := readVector(t, &Vector{Path: "v", Length: int64(len(bitmap)), Count: count}, testtable.Framed(bitmap))
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("seed %d: other positions, or error %v", seed, err)
		}
		if _, err := readVector(t, &Vector{Inline: bitmap[:len(bitmap)-1], Count: count}, nil); err == nil {
			t.Errorf("seed %d: a cut bitmap was accepted", seed)
		}
	}
}

func FuzzRoaring(f *testing.F) {
	for _, positions := range [][]uint64{nil, {1, 70_000}, {1, 2, 3, 4, 5, 6, 1 << 16, 2 << 16, 3 << 16}, {1 << 32}} {
		bitmap, _ := testtable.Bitmap(positions)
		f.Add(bitmap[len(vectorMagic):])
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		p := &Positions{numRows: vectorTestRows}
		count, err := p.addRoaring(&cursor{data: data})
		if err == nil && count != int64(kernel.Count(p.deleted)) || len(p.deleted) > vectorTestRows/64 {
			t.Errorf("counted %d, but set %d bits in %d words", count, kernel.Count(p.deleted), len(p.deleted))
		}
	})
}

func FuzzVectorFile(f *testing.F) {
	bitmap, count := testtable.Bitmap([]uint64{3, 4})
	f.Add(append([]byte{1}, testtable.Framed(bitmap)...), int64(1), int64(len(bitmap)), count)
	f.Add([]byte{1}, int64(1<<63-1), int64(1<<29), count)
	f.Add([]byte{1}, int64(1<<63-1), int64(4), count)
	f.Fuzz(func(t *testing.T, file []byte, offset, length, count int64) {
		deleted, err := readVector(t, &Vector{Path: "v", Offset: offset, Length: length, Count: count}, file)
		if err == nil && int64(kernel.Count(deleted)) != count {
			t.Errorf("deletes %d rows", kernel.Count(deleted))
		}
	})
}
