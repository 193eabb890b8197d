// Hosts is a worker that adds up a web log by host. It parses each URL with Go's
// net/url on the executor, so Spark gets a row for each host of a split, not for each request:
//
//	spark.read.format("parqvec").option("binary", "./hosts").load("/logs").groupBy("host").sum()
//
// The log has the columns url string, status int and bytes long.
package main

import (
	"context"
	"errors"
	"iter"
	"net/url"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/integrations/spark"
	"github.com/parqvec/parqvec/vector"
)

var output = &vector.Schema{Fields: []vector.Field{
	{Name: "host", Type: vector.Type{Kind: vector.KindString}},
	{Name: "requests", Type: vector.Type{Kind: vector.KindInt64}},
	{Name: "bytes", Type: vector.Type{Kind: vector.KindInt64}},
}}

func main() {
	spark.Worker{Columns: []string{"url", "bytes"}, Filter: filter.Eq("status", 200), Transform: sumByHost, Output: output}.Main()
}

type total struct{ requests, bytes int64 }

func sumByHost(_ context.Context, batches iter.Seq[*vector.Batch], emit func(*vector.Batch) error) error {
	totals := map[string]total{}
	for batch := range batches {
		urls, urlsErr := batch.Column(0).Strings()
		sizes, sizesErr := vector.Values[int64](batch.Column(1))
		if err := errors.Join(urlsErr, sizesErr); err != nil {
			return err
		}
		for i, size := range sizes {
			if u, err := url.Parse(urls.String(i)); err == nil && u.Host != "" {
				sum := totals[u.Hostname()]
				totals[u.Hostname()] = total{sum.requests + 1, sum.bytes + size}
			}
		}
	}
	rows, err := vector.NewBuilder(output)
	if err != nil {
		return err
	}
	for host, sum := range totals {
		if err := rows.Append(host, sum.requests, sum.bytes); err != nil {
			return err
		}
	}
	return emit(rows.Batch())
}
