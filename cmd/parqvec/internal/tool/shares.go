package tool

import (
	"github.com/parqvec/parqvec/internal/expr/colpath"
	"github.com/parqvec/parqvec/reader"
)

// A share is what one leaf column takes of a file, in all its row groups.
type share struct {
	Path     []string `json:"path"`
	Size     int64    `json:"compressed_size"`
	Fraction float64  `json:"share"`
}

func (s share) name() string { return colpath.Path(s.Path).String() }

// eachRowGroup calls use with each row group of f, and sums up their columns.
func eachRowGroup(f *reader.File, use func(i int, group reader.RowGroup)) ([]share, error) {
	shares, fileSize := []share{}, f.Metadata().Size
	for i := range f.NumRowGroups() {
		group, err := f.RowGroup(i)
		if err != nil {
			return nil, err
		}
		use(i, group)
		for j, chunk := range group.Columns {
			if j == len(shares) {
				shares = append(shares, share{Path: chunk.Path})
			}
			// Whatever the footer claims, a column is no larger than its file.
			s := &shares[j]
			s.Size += max(0, min(chunk.CompressedSize, fileSize-s.Size))
			s.Fraction = float64(s.Size) / float64(fileSize)
		}
	}
	return shares, nil
}
