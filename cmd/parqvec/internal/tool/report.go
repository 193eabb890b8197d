package tool

import (
	"bufio"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/parqvec/parqvec/internal/expr/colpath"
	"github.com/parqvec/parqvec/internal/file/crypt"
	"github.com/parqvec/parqvec/internal/text/render"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

// The report has two columns: a label and its text.
const (
	lineWidth  = 80
	labelWidth = 16
	textWidth  = lineWidth - labelWidth
)

// A report lays a footer out for a terminal.
type report struct{ out *bufio.Writer }

func (r report) file(f *reader.File) error {
	meta := f.Metadata()
	r.entry("rows", "%d", f.NumRows())
	r.entry("row groups", "%d", f.NumRowGroups())
	r.entry("size", "%d bytes, %d of them in the footer", meta.Size, meta.FooterSize)
	r.entry("version", "%d", meta.Version)
	if meta.CreatedBy != "" {
		r.entry("created by", "%s", render.Printable(meta.CreatedBy))
	}
	if meta.Encryption != nil {
		r.encryption(meta.Encryption)
	}
	if len(meta.KeyValues) > 0 {
		fmt.Fprintln(r.out, "\nkey-value metadata")
	}
	for _, pair := range meta.KeyValues {
		fmt.Fprintf(r.out, "  %s\n", cut(render.Printable(pair.Key), len(pair.Key), lineWidth-2))
		fmt.Fprintf(r.out, "    %s\n", cut(render.Printable(pair.Value), len(pair.Value), lineWidth-4))
	}
	shares, err := eachRowGroup(f, func(i int, group reader.RowGroup) {
		fmt.Fprintf(r.out, "\nrow group %d: %d rows from row %d\n", i, group.NumRows, group.FirstRow)
		for j := range group.Columns {
			r.chunk(&group.Columns[j])
		}
	})
	// The shares come last, so that they do not scroll out of view.
	if len(shares) > 0 {
		fmt.Fprintln(r.out, "\nshare of the file")
	}
	for _, s := range shares {
		const barWidth = 20
		figures := fmt.Sprintf("  |%s| %5.1f%% %10s  ", appendBar(nil, s.Fraction, barWidth), 100*s.Fraction, appendSize(nil, float64(s.Size)))
		fmt.Fprintln(r.out, figures+tail(render.Printable(s.name()), lineWidth-utf8.RuneCountInString(figures)))
	}
	return err
}

func (r report) encryption(e *reader.Encryption) {
	footer := "encrypted"
	if !e.FooterAuthentic {
		footer = "signed, but not checked without its key"
	} else if !e.FooterEncrypted {
		footer = "signed"
	}
	r.entry("encryption", "%s; the footer is %s", e.Algorithm, footer)
	r.name("footer key", e.KeyMetadata)
	if len(e.AADPrefix) > 0 {
		r.name("AAD prefix", e.AADPrefix)
	}
}

// name prints key metadata or an AAD prefix.
func (r report) name(label string, stored []byte) {
	r.entry(label, "%s", cut(`"`+render.Printable(crypt.MetadataText(stored))+`"`, len(stored), textWidth))
}

func (r report) chunk(c *reader.ColumnChunk) {
	for path := render.Printable(colpath.Path(c.Path).String()); path != ""; {
		line := head(path, lineWidth-2)
		fmt.Fprintf(r.out, "  %s\n", line)
		path = path[len(line):]
	}
	r.entry("    type", "%v, stored as %s", c.Type, c.PhysicalType)
	if c.Locked {
		r.name("    needs key", c.KeyMetadata)
	} else if c.Encrypted {
		r.name("    key", c.KeyMetadata)
	}
	if c.Codec == "" { // the rest is encrypted
		return
	}
	r.entry("    codec", "%s", c.Codec)
	r.entry("    encodings", "%s", strings.Join(c.Encodings, ", "))
	r.entry("    size", "%d bytes from byte %d, %d uncompressed", c.CompressedSize, c.Offset, c.UncompressedSize)
	if nulls := c.Statistics.NullCount; nulls >= 0 {
		r.entry("    values", "%d, %d of them null", c.NumValues, nulls)
	} else {
		r.entry("    values", "%d", c.NumValues)
	}
	r.bound("    min", c.Type, c.Statistics.Min)
	r.bound("    max", c.Type, c.Statistics.Max)
	for axis, bounds := range boundedAxes(c.Statistics.BoundingBox) {
		r.entry("    bounding "+axis, "%v to %v", bounds.Min, bounds.Max)
	}
	if types := c.Statistics.GeometryTypes; len(types) > 0 {
		r.entry("    WKB types", "%s", strings.Trim(fmt.Sprint(types), "[]"))
	}

	var indexes []string
	if c.HasPageIndex {
		indexes = append(indexes, "page index")
	}
	if c.HasBloomFilter {
		indexes = append(indexes, "Bloom filter")
	}
	if len(indexes) > 0 {
		r.entry("    indexes", "%s", strings.Join(indexes, ", "))
	}
}

// bound prints a minimum or a maximum. It shortens only strings and binary, since part of a number would mislead.
func (r report) bound(label string, t vector.Type, value any) {
	if value == nil {
		return
	}
	text := render.Printable(render.Scalar(t, value))
	switch value := value.(type) {
	case string:
		text = cut(text, len(value), textWidth)
	case []byte:
		text = cut(text, len(value), textWidth)
	}
	r.entry(label, "%s", text)
}

// entry prints a label and its text, which it wraps at spaces.
func (r report) entry(label, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	for {
		line, rest := splitLine(text, textWidth)
		fmt.Fprintf(r.out, "%-*s%s\n", labelWidth, label, line)
		if rest == "" {
			return
		}
		label, text = "", rest
	}
}

// splitLine takes up to width characters from text, and ends them at a space if it can.
func splitLine(text string, width int) (line, rest string) {
	line = head(text, width)
	if space := strings.LastIndexByte(line, ' '); space > 0 && len(line) < len(text) {
		return text[:space], text[space+1:]
	}
	return line, text[len(line):]
}

// cut shortens the text of a value to width characters, and then says how large the value is.
func cut(text string, numBytes, width int) string {
	if utf8.RuneCountInString(text) <= width {
		return text
	}
	note := fmt.Sprintf("... (%d bytes)", numBytes)
	return head(text, width-len(note)) + note
}

// head returns the first n characters of text.
func head(text string, n int) string {
	for i := range text {
		if n == 0 {
			return text[:i]
		}
		n--
	}
	return text
}

// tail shortens a path to width characters. It keeps the end, which is where sibling columns differ.
func tail(path string, width int) string {
	characters := []rune(path)
	if len(characters) <= width {
		return path
	}
	return "..." + string(characters[len(characters)-width+len("..."):])
}
