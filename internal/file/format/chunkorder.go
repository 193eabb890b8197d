package format

import "strings"

// OrderChunks puts the chunks in the order of the schema, for a writer that lists them in
// another. It changes nothing, and reports false, unless each column has a chunk with its path.
func (g *RowGroup) OrderChunks(pathOf func(column int) []string) bool {
	const separator = "\x00"
	starts := make(map[string]uint32, len(g.chunkStarts))
	for _, start := range g.chunkStarts {
		d := decoder{b: g.footer, pos: int(start)}
		starts[strings.Join(d.chunkPath(), separator)] = start
	}
	ordered := make([]uint32, len(g.chunkStarts))
	for column := range ordered {
		path := strings.Join(pathOf(column), separator)
		start, found := starts[path]
		if !found {
			return false
		}
		ordered[column] = start
		delete(starts, path)
	}
	g.chunkStarts = ordered
	return true
}

// chunkPath reads the path_in_schema in the meta_data of a ColumnChunk.
func (d *decoder) chunkPath() []string {
	if !d.seek(3<<4|wireStruct) || !d.seek(3<<4|wireList) {
		return nil
	}
	return listOf(d, nil, wireBinary, func() string { return string(d.binary()) })
}

// seek skips from the start of a struct to the value of one field, if it has that field.
func (d *decoder) seek(wanted field) bool {
	for f := d.next(noField); f != noField; f = d.next(f) {
		if f == wanted {
			return true
		}
		d.skip(f)
	}
	return false
}
