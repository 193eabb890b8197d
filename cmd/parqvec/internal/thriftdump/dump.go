// Package thriftdump prints a footer as the Thrift fields that it is made of.
//
// It reads through Apache Thrift and interprets nothing, so it also shows the
// fields, and the footers, that package format skips or refuses.
package thriftdump

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/apache/thrift/lib/go/thrift"

	"github.com/parqvec/parqvec/internal/base/errs"
)

// Write prints the FileMetaData at the start of footer, a line for each value:
//
//	1 version: i32 2
//	2 schema: list of 2
//	  [0]: struct
//	    4 name: binary "root"
//	    99: bool true
//
// On bad bytes it prints what comes before them, and returns an error that
// matches errs.ErrCorrupt.
func Write(w io.Writer, footer []byte) error {
	input := &thrift.TMemoryBuffer{Buffer: bytes.NewBuffer(footer)}
	// No string or list can be longer than the footer. Zero would mean 100 MB.
	limits := &thrift.TConfiguration{MaxMessageSize: int32(min(max(len(footer), 1), math.MaxInt32))}
	d := dumper{in: thrift.NewTCompactProtocolConf(input, limits), out: bufio.NewWriter(w)}

	readErr := d.fields(context.Background(), fileMetaData, 0)
	if err := d.out.Flush(); err != nil {
		return err
	}
	if readErr != nil {
		return errs.Corrupt("footer: bad Thrift before byte %d: %s", len(footer)-input.Len(), readErr.Error())
	}
	return nil
}

type dumper struct {
	in  *thrift.TCompactProtocol
	out *bufio.Writer // keeps its first error for Flush
}

func (d *dumper) line(depth int, label, text string) {
	fmt.Fprintf(d.out, "%s%s: %s\n", strings.Repeat("  ", depth), label, text)
}

func (d *dumper) fields(ctx context.Context, known structSpec, depth int) error {
	if _, err := d.in.ReadStructBegin(ctx); err != nil {
		return err
	}
	for {
		_, wire, id, err := d.in.ReadFieldBegin(ctx)
		if err != nil {
			return err
		}
		if wire == thrift.STOP {
			return d.in.ReadStructEnd(ctx)
		}
		label := strconv.Itoa(int(id))
		spec, ok := known[id]
		if ok {
			label += " " + spec.name
		}
		if err := d.value(ctx, label, wire, spec, depth); err != nil {
			return err
		}
	}
}

func (d *dumper) value(ctx context.Context, label string, wire thrift.TType, spec fieldSpec, depth int) error {
	if depth >= thrift.DEFAULT_RECURSION_DEPTH {
		return fmt.Errorf("values nest more than %d deep", depth)
	}
	switch wire {
	case thrift.STRUCT:
		d.line(depth, label, "struct")
		return d.fields(ctx, spec.fields, depth+1)
	case thrift.LIST:
		return d.elements(ctx, label, "list", spec, depth)
	case thrift.SET:
		return d.elements(ctx, label, "set", spec, depth)
	case thrift.MAP:
		return d.entries(ctx, label, depth)
	}
	text, err := d.scalar(ctx, wire, spec)
	if err == nil {
		d.line(depth, label, text)
	}
	return err
}

// elements prints a list or a set, which have the same layout.
func (d *dumper) elements(ctx context.Context, label, container string, spec fieldSpec, depth int) error {
	wire, count, err := d.in.ReadListBegin(ctx)
	if err != nil {
		return err
	}
	d.line(depth, label, fmt.Sprintf("%s of %d", container, count))
	for i := range count {
		if err := d.value(ctx, fmt.Sprintf("[%d]", i), wire, spec, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (d *dumper) entries(ctx context.Context, label string, depth int) error {
	keyWire, valueWire, count, err := d.in.ReadMapBegin(ctx)
	if err != nil {
		return err
	}
	d.line(depth, label, fmt.Sprintf("map of %d", count))
	for i := range count {
		if err := d.value(ctx, fmt.Sprintf("[%d] key", i), keyWire, fieldSpec{}, depth+1); err != nil {
			return err
		}
		if err := d.value(ctx, fmt.Sprintf("[%d] value", i), valueWire, fieldSpec{}, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// scalar returns a value's wire type and its text.
func (d *dumper) scalar(ctx context.Context, wire thrift.TType, spec fieldSpec) (string, error) {
	switch wire {
	case thrift.BOOL:
		v, err := d.in.ReadBool(ctx)
		return fmt.Sprint("bool ", v), err
	case thrift.BYTE:
		v, err := d.in.ReadByte(ctx)
		return fmt.Sprint("i8 ", v), err
	case thrift.I16:
		v, err := d.in.ReadI16(ctx)
		return fmt.Sprint("i16 ", v), err
	case thrift.I32:
		v, err := d.in.ReadI32(ctx)
		if spec.enum != nil {
			return fmt.Sprintf("i32 %d (%s)", v, spec.enum(v)), err
		}
		return fmt.Sprint("i32 ", v), err
	case thrift.I64:
		v, err := d.in.ReadI64(ctx)
		return fmt.Sprint("i64 ", v), err
	case thrift.DOUBLE:
		v, err := d.in.ReadDouble(ctx)
		return fmt.Sprint("double ", v), err
	case thrift.STRING:
		v, err := d.in.ReadBinary(ctx)
		return fmt.Sprintf("binary %q", v), err
	case thrift.UUID:
		v, err := d.in.ReadUUID(ctx)
		return fmt.Sprint("uuid ", v), err
	}
	return "", fmt.Errorf("no value has the type %v", wire)
}
