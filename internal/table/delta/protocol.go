package delta

import (
	"slices"
	"strings"

	"github.com/parqvec/parqvec/internal/base/errs"
)

// A protocol says what a reader must understand. What a writer must does not matter here.
type protocol struct {
	MinReaderVersion int64    `json:"minReaderVersion"`
	ReaderFeatures   []string `json:"readerFeatures"`
}

// featuresVersion is the reader version from which a table lists its features.
const featuresVersion = 3

var readerFeatures = []string{
	"columnMapping", "deletionVectors", "timestampNtz", "v2Checkpoint", "vacuumProtocolCheck",
	"typeWidening", "typeWidening-preview", "variantType", "variantType-preview", "variantShredding", "variantShredding-preview",
}

func (p *protocol) check() error {
	if p.MinReaderVersion < 1 {
		return errs.Corrupt("its protocol has the reader version %d", p.MinReaderVersion)
	}
	if p.MinReaderVersion > featuresVersion {
		return errs.Unsupported("it needs the reader version %d, and versions up to %d are supported", p.MinReaderVersion, featuresVersion)
	}
	unknown := slices.DeleteFunc(slices.Clone(p.ReaderFeatures), func(name string) bool { return slices.Contains(readerFeatures, name) })
	if len(unknown) > 0 {
		return errs.Unsupported("it needs the reader feature %s, which is not supported", strings.Join(unknown, " and "))
	}
	return nil
}

// allowsColumnMapping reports whether the table's mapping mode counts.
func (p *protocol) allowsColumnMapping() bool {
	return p.MinReaderVersion == 2 || slices.Contains(p.ReaderFeatures, "columnMapping")
}
