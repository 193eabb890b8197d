package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go"

	"github.com/parqvec/parqvec/reader"
)

// withOurStructs reads lineitem into a reused slice. parqvec's fastest decimal is an int64, however it is stored.
func withOurStructs(path string, use func([]lineitem[int64]) error) (rows int64, _ error) {
	f, err := reader.Open(path)
	if err != nil {
		return 0, err
	}
	defer f.Close()
	buffer := make([]lineitem[int64], structsPerCall)
	for items, err := range reader.RowsInto(context.Background(), f, reader.Options{Threads: *threads}, buffer) {
		if err == nil {
			err = use(items)
		}
		if err != nil {
			return rows, err
		}
		rows += int64(len(items))
	}
	return rows, nil
}

func scanOurStructs(path string) (int64, error) {
	return withOurStructs(path, func([]lineitem[int64]) error { return nil })
}

// compareStructs checks every field of the structs that the two readers are timed on.
func compareStructs(path string) (int64, error) {
	return withParquetGo(path, func(groups []parquet.RowGroup) (int64, error) {
		if hasIntegerDecimals(groups) {
			return compareWith(path, groups, func(n int64) int64 { return n })
		}
		return compareWith(path, groups, func(bigEndian [7]byte) int64 {
			n := int64(int8(bigEndian[0]))
			for _, b := range bigEndian[1:] {
				n = n<<8 | int64(b)
			}
			return n
		})
	})
}

func compareWith[D any](path string, groups []parquet.RowGroup, unscaled func(D) int64) (int64, error) {
	rival := parquet.NewGenericRowGroupReader[lineitem[D]](parquet.MultiRowGroup(groups...))
	defer rival.Close()
	theirs := make([]lineitem[D], structsPerCall)
	rows, err := withOurStructs(path, func(ours []lineitem[int64]) error {
		if n, err := rival.Read(theirs[:len(ours)]); n < len(ours) || err != nil && !errors.Is(err, io.EOF) {
			return fmt.Errorf("parquet-go gives %d rows for parqvec's %d: %w", n, len(ours), err)
		}
		for i, t := range theirs[:len(ours)] {
			want := lineitem[int64]{
				t.OrderKey, t.PartKey, t.SuppKey, t.LineNumber,
				unscaled(t.Quantity), unscaled(t.ExtendedPrice), unscaled(t.Discount), unscaled(t.Tax),
				t.ReturnFlag, t.LineStatus, t.ShipDate, t.CommitDate, t.ReceiptDate, t.ShipInstruct, t.ShipMode, t.Comment,
			}
			if ours[i] != want {
				return fmt.Errorf("parqvec gives %+v, and parquet-go %+v", ours[i], want)
			}
		}
		return nil
	})
	if err == nil && rows != rival.NumRows() {
		err = fmt.Errorf("parqvec gives %d rows, and parquet-go %d", rows, rival.NumRows())
	}
	return rows, err
}
