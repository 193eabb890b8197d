package s3_test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"testing"
	"testing/fstest"

	"github.com/aws/aws-sdk-go-v2/config"
	awss3 "github.com/aws/aws-sdk-go-v2/service/s3"
	"golang.org/x/sync/errgroup"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/integrations/s3"
	"github.com/parqvec/parqvec/internal/testutil/testserver"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec"
)

// sales has 1,130 files. One directory needs a second page of S3's 1,000 keys, and one file many reads.
func sales() (files fstest.MapFS, rows [][]any) {
	files = fstest.MapFS{}
	add := func(year int32, shop string, count int64) {
		first := int64(len(rows))
		files[fmt.Sprintf("sales/year=%d/shop=%s/part-%08d.parquet", year, shop, first)] = &fstest.MapFile{Data: fileOf(first, first+count)}
		for n := first; n < first+count; n++ {
			rows = append(rows, []any{n, year, shop})
		}
	}
	for i := range 99 {
		add(2022+int32(i/33), fmt.Sprintf("a+é %02d", i), 10)
	}
	for range 1030 {
		add(2024, "busy", 10)
	}
	add(2024, "large", 100_000)
	return files, rows
}

func TestAgainstARealServer(t *testing.T) {
	endpoint := os.Getenv("PARQVEC_TEST_S3")
	if endpoint == "" {
		t.Skip("needs the server that `.ci/integration s3` starts")
	}
	testserver.UseAsS3(t, endpoint)
	ctx := t.Context()
	client := awss3.NewFromConfig(must(config.LoadDefaultConfig(ctx, config.WithRegion("us-east-1"))))
	put := func(key string, data []byte) error {
		_, err := client.PutObject(ctx, &awss3.PutObjectInput{Bucket: new("test"), Key: &key, Body: bytes.NewReader(data)})
		return err
	}
	files, rows := sales()
	var uploads errgroup.Group
	uploads.SetLimit(8)
	for key, file := range files {
		uploads.Go(func() error { return put(key, file.Data) })
	}
	dir := t.TempDir()
	if err := errors.Join(os.CopyFS(dir, files), uploads.Wait()); err != nil {
		t.Fatal(err)
	}

	var want [][]any
	for _, row := range rows {
		if n := row[0].(int64); row[1].(int32) >= 2023 && (n < 11_000 || n >= 60_000) {
			want = append(want, row)
		}
	}
	where := must(filter.Parse("year >= 2023 AND (n < 11000 OR n >= 60000)"))
	wantRows(t, must(must(scanexec.NewSession().Load(ctx, scanexec.LoadOptions{}, dir+"/sales")).Where(where)), want)
	wantRows(t, must(must(load(t, nil, "s3://test/sales")).Where(where)), want)
	t.Logf("%d objects, %d of %d rows", len(files), len(want), len(rows))

	t.Run("Delta", func(t *testing.T) {
		checkShopsTable(t, "s3://test", func(key string, data []byte) { must(0, put(key, data)) })
	})

	open := func(key string) (*reader.File, error) {
		return must(s3.New(ctx, s3.Options{})).OpenFile(ctx, "s3://test/"+key, reader.OpenOptions{})
	}
	wantKind := func(err, kind error) {
		t.Log(err)
		if !errors.Is(err, kind) {
			t.Errorf("want an error of the kind %q", kind)
		}
	}
	wantKind(errors.Join(put("small", fileOf(0, 1)), put("empty", nil), put("changing", fileOf(0, 50_000))), nil)
	if n := must(open("small")).NumRows(); n != 1 {
		t.Errorf("a file that is shorter than a tail has %d rows", n)
	}
	f := must(open("changing"))
	wantKind(put("changing", fileOf(1, 50_001)), nil)
	_, err := collect(f.Batches(ctx, reader.Options{}))
	wantKind(err, reader.ErrChanged)
	_, err = open("empty")
	wantKind(err, reader.ErrCorrupt)
	_, err = open("none")
	wantKind(err, fs.ErrNotExist)
	t.Setenv("AWS_SECRET_ACCESS_KEY", "wrong")
	_, err = load(t, nil, "s3://test/sales")
	wantKind(err, fs.ErrPermission)
}
