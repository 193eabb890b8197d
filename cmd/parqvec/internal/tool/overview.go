package tool

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/parqvec/parqvec/internal/base/progress"
	"github.com/parqvec/parqvec/internal/text/render"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/vector"
)

const (
	footersAtOnce = 16
	maxListed     = 10 // of the files or the differences under one heading
)

// A fileFacts is what the summary of a dataset needs of one footer.
type fileFacts struct {
	rows, rowGroups, size int64
	schema                *sharedSchema
	err                   error
}

// A sharedSchema is the columns that some files have.
type sharedSchema struct {
	fields []vector.Field
	files  []string
}

// summarize prints what the files of a dataset or a table add up to. It returns the error of the first that it cannot read.
func (in Input) summarize(ctx context.Context, r report, files []string) error {
	ctx = progress.With(ctx, nil)
	var total fileFacts
	var sizes []int64
	var schemas []*sharedSchema
	var failures []error
	for i, file := range in.readFacts(ctx, files) {
		if file.err != nil {
			failures = append(failures, file.err)
			continue
		}
		total.rows, total.rowGroups, total.size = total.rows+file.rows, total.rowGroups+file.rowGroups, total.size+file.size
		if len(file.schema.files) == 0 {
			schemas = append(schemas, file.schema)
		}
		sizes, file.schema.files = append(sizes, file.size), append(file.schema.files, files[i])
	}
	r.entry("files", "%d", len(files))
	if len(failures) > 0 {
		r.entry("unreadable", "%d, not counted below", len(failures))
	}
	if len(sizes) > 0 {
		r.entry("rows", "%d, in %s", total.rows, plural(total.rowGroups, "row group"))
		r.entry("size", "%d bytes (%s)", total.size, appendSize(nil, float64(total.size)))
		if len(sizes) > 1 {
			r.entry("file sizes", "%s to %s", appendSize(nil, float64(slices.Min(sizes))), appendSize(nil, float64(slices.Max(sizes))))
		}
		if err := in.summarizeTable(ctx, r, total.rows, len(failures) == 0); err != nil {
			r.entry("as one table", "%s", render.Printable(err.Error()))
		}
		r.schemas(schemas)
	}
	return cmp.Or(failures...)
}

// summarizeTable prints what no footer says: the rows that a log has deleted, and the partitions.
func (in Input) summarizeTable(ctx context.Context, r report, storedRows int64, canCount bool) error {
	frame, loadErr := in.load(ctx, scanexec.NewSession(), nil, nil, in.Paths...)
	if loadErr != nil { // files whose schemas conflict still have partitions
		var err error
		if frame, err = in.load(ctx, scanexec.NewSession(), new(vector.Schema), nil, in.Paths...); err != nil {
			return loadErr
		}
	} else if canCount {
		numRows, err := frame.Count(ctx)
		if loadErr = err; err == nil && numRows < storedRows {
			r.entry("deleted rows", "%d of them, which leaves %d", storedRows-numRows, numRows)
		}
	}
	splits, err := frame.Splits(ctx)
	if keys := frame.PartitionSchema().Fields; err == nil && len(keys) > 0 {
		r.partitions(keys, splits)
	}
	return cmp.Or(loadErr, err)
}

func (in Input) readFacts(ctx context.Context, files []string) []fileFacts {
	facts := make([]fileFacts, len(files))
	var schemas sync.Map // by their text
	var readers errgroup.Group
	readers.SetLimit(footersAtOnce)
	for i, path := range files {
		readers.Go(func() error {
			facts[i].err = in.withFile(ctx, path, func(f *reader.File) error {
				schema, _ := schemas.LoadOrStore(f.Schema().String(), &sharedSchema{fields: f.Schema().Fields})
				facts[i] = fileFacts{rows: f.NumRows(), rowGroups: int64(f.NumRowGroups()), size: f.Metadata().Size, schema: schema.(*sharedSchema)}
				return nil
			})
			return nil
		})
	}
	_ = readers.Wait() // each file keeps its own error
	return facts
}

// partitions prints the keys of the directories, and how many values each has.
func (r report) partitions(keys []vector.Field, splits []scanexec.Split) {
	partitions, values := map[string]bool{}, make([]map[string]bool, len(keys))
	for i := range values {
		values[i] = map[string]bool{}
	}
	for _, split := range splits {
		for _, piece := range split.Pieces {
			texts := make([]string, len(piece.PartitionValues))
			for i, value := range piece.PartitionValues {
				if texts[i] = "null"; value != nil {
					texts[i] = cmp.Or(*value, `""`)
				}
				values[i][texts[i]] = true
			}
			partitions[fmt.Sprintf("%q", texts)] = true
		}
	}
	r.entry("partitions", "%d", len(partitions))
	for i, key := range keys {
		// Among numbers, the shorter is the less.
		sorted := slices.SortedFunc(maps.Keys(values[i]), func(a, b string) int {
			if key.Type.Kind == vector.KindString {
				return cmp.Compare(a, b)
			}
			return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
		})
		const shownValues = 3
		if len(sorted) > shownValues+1 {
			sorted = slices.Replace(sorted, shownValues-1, len(sorted)-1, "...")
		}
		r.entry("", "%s", render.Printable(fmt.Sprintf("%s has %s: %s", key.Name, plural(len(values[i]), "value"), strings.Join(sorted, ", "))))
	}
}

// schemas prints how files differ from the most common schema.
func (r report) schemas(schemas []*sharedSchema) {
	slices.SortStableFunc(schemas, func(a, b *sharedSchema) int { return cmp.Compare(len(b.files), len(a.files)) })
	usual := schemas[0]
	if len(schemas) == 1 {
		r.entry("schema", "%s, the same in every file", plural(len(usual.fields), "column"))
		return
	}
	r.entry("schemas", "%d; the most common has %s, in %s", len(schemas), plural(len(usual.fields), "column"), plural(len(usual.files), "file"))
	for _, other := range schemas[1:min(len(schemas), 1+maxListed)] {
		fmt.Fprintf(r.out, "\nanother schema, in %s\n", plural(len(other.files), "file"))
		r.list(differences(usual.fields, other.fields), func(text string) string { return cut(text, len(text), lineWidth-2) })
		r.list(other.files, func(path string) string { return "in " + tail(render.Printable(shown(path)), lineWidth-5) })
	}
	if more := len(schemas) - 1 - maxListed; more > 0 {
		fmt.Fprintf(r.out, "\nand %s\n", plural(more, "more schema"))
	}
}

func (r report) list(items []string, format func(string) string) {
	for _, item := range items[:min(len(items), maxListed)] {
		fmt.Fprintf(r.out, "  %s\n", format(item))
	}
	if len(items) > maxListed {
		fmt.Fprintf(r.out, "  and %d more\n", len(items)-maxListed)
	}
}

// differences lists the columns that other lacks or has besides, as a diff does.
func differences(usual, other []vector.Field) (lines []string) {
	onlyIn := func(sign string, fields, excluded []vector.Field) {
		isExcluded := map[string]bool{}
		for _, field := range excluded {
			isExcluded[field.String()] = true
		}
		for _, field := range fields {
			if !isExcluded[field.String()] {
				lines = append(lines, sign+field.String())
			}
		}
	}
	onlyIn("- ", usual, other)
	onlyIn("+ ", other, usual)
	if len(lines) == 0 {
		return []string{"the same columns in another order"}
	}
	return lines
}
