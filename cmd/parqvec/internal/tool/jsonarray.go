package tool

import (
	"bytes"
	"context"
	"io"
)

// CatJSONArray prints the rows as one JSON array.
func (s Scan) CatJSONArray(ctx context.Context, w io.Writer) error {
	return asJSONArray(w, func(w io.Writer) error { return s.CatJSON(ctx, w) })
}

// asJSONArray turns the JSON Lines that write prints into an array, with an element on each line.
// After an error the array is left open, so that the program reading it fails too.
func asJSONArray(w io.Writer, write func(io.Writer) error) error {
	array := &arrayWriter{w: w, pending: "[\n"}
	if err := write(array); err != nil {
		return err
	}
	end := "\n]\n"
	if !array.hasElements {
		end = "[]\n"
	}
	_, err := io.WriteString(w, end)
	return err
}

type arrayWriter struct {
	w           io.Writer
	pending     string // goes before the next element, if there is one
	hasElements bool
	buf         []byte
}

func (a *arrayWriter) Write(lines []byte) (int, error) {
	a.buf = a.buf[:0]
	for line := range bytes.Lines(lines) {
		element, isComplete := bytes.CutSuffix(line, []byte("\n"))
		a.buf = append(append(a.buf, a.pending...), element...)
		if a.pending, a.hasElements = "", true; isComplete {
			a.pending = ",\n"
		}
	}
	if _, err := a.w.Write(a.buf); err != nil {
		return 0, err
	}
	return len(lines), nil
}
