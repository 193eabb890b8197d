package arrow_test

import (
	"context"
	"fmt"
	"log"

	"github.com/parqvec/parqvec/integrations/arrow"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec"
)

func ExampleNewRecordReader() {
	f, err := reader.Open("../../testdata/orders.parquet")
	if err != nil {
		log.Panic(err)
	}
	defer f.Close()
	scanner, err := f.Scan(context.Background(), reader.Options{Columns: []string{"id", "address.city"}, Offset: 3, Limit: new(int64(2))})
	if err != nil {
		log.Panic(err)
	}
	defer scanner.Close()

	records, err := arrow.NewRecordReader(scanner.Schema(), scanner.Batches(), arrow.Options{})
	if err != nil {
		log.Panic(err)
	}
	defer records.Release()
	for records.Next() {
		fmt.Println(records.RecordBatch().Columns())
	}
	if err := records.Err(); err != nil {
		log.Panic(err)
	}
	// Output: [[4 5] {["Utrecht" "Kyoto"]}]
}

func ExampleNewRecordReader_frame() {
	ctx := context.Background()
	frame, err := scanexec.NewSession().Load(ctx, scanexec.LoadOptions{}, "../../testdata/orders.parquet")
	if err != nil {
		log.Panic(err)
	}
	records, err := arrow.NewRecordReader(frame.Schema(), frame.Batches(ctx), arrow.Options{})
	if err != nil {
		log.Panic(err)
	}
	defer records.Release()
	for records.Next() {
		fmt.Println(records.RecordBatch().Column(0))
	}
	if err := records.Err(); err != nil {
		log.Panic(err)
	}
	// Output: [1 2 3 4 5 6 7 8 9 10 11 12]
}
