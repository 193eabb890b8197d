package main

import "github.com/spf13/cobra"

// withHelp gives a command the texts for its name.
func withHelp(cmd *cobra.Command) *cobra.Command {
	help := helps[cmd.Name()]
	cmd.Short, cmd.Long, cmd.Example = help.summary, help.summary+"."+help.details, help.examples[1:]
	return cmd
}

// helps fit in 80 columns. A test runs each example that is a plain command.
var helps = map[string]struct{ summary, details, examples string }{
	"parqvec": {"Print, count, describe, verify and time Parquet files", `

A PATH is a file, a directory, a glob, a URL (s3://, gs://, az://, abfss://,
https://), or - for standard input. Several files are read as one dataset, with
the columns of all of them, and one for each key of key=value directories. The
folder of a Delta or an Iceberg table, or of a streaming sink, is read by its
log.`, `
  parqvec show orders.parquet
  parqvec schema orders.parquet
  parqvec count --where "price > 100" sales/
  parqvec cat --format csv orders.parquet > orders.csv
  source <(parqvec completion bash)`},

	"cat": {"Print the rows as JSON, CSV, Arrow or UnsafeRows", `

In CSV, a string that a spreadsheet would run as a formula gets a ' before it.`, `
  parqvec cat -n 3 orders.parquet
  parqvec cat --format json --columns "*,_metadata.file_name" sales/
  parqvec cat --columns id,address.city --where "price > 100" orders.parquet
  parqvec cat --take 4,0,2 orders.parquet
  parqvec cat --sample 3 --seed 1 sales/
  parqvec cat --format csv sales/ > sales.csv
  gunzip < orders.parquet.gz | parqvec cat -`},

	"show": {"Print the first rows as Spark's table", `

On a terminal, it narrows text and leaves out the columns that do not fit.`, `
  parqvec show orders.parquet
  parqvec show --vertical -n 2 orders.parquet
  parqvec show -n 5 --truncate 0 --columns customer,tags orders.parquet`},

	"count": {"Print the number of rows, in all or in each group", `

Without --where or --by, it reads only the footers.`, `
  parqvec count orders.parquet
  parqvec count --by address.country,quantity --top 5 orders.parquet
  parqvec count --where "day >= '2024-02-01' AND quantity < 24" sales/`},

	"stats": {"Print each column's nulls, range, mean and distinct values", `

It reads every value. A count with a ~ is an estimate, within 2%.`, `
  parqvec stats orders.parquet
  parqvec stats --format jsonl --columns price,tags orders.parquet
  parqvec stats --where "quantity < 24" sales/`},

	"schema": {"Print the columns and their types", "", `
  parqvec schema orders.parquet
  parqvec schema --format json orders.parquet
  parqvec schema sales/`},

	"meta": {"Print the footer, and each column's share of the file", `

For a dataset or a table, a summary of all its files comes first.`, `
  parqvec meta orders.parquet
  parqvec meta --format json orders.parquet | jq .created_by
  parqvec meta --summary sales/
  parqvec meta --raw orders.parquet`},

	"history": {"Print the versions of a table", "", `
  parqvec history events/
  parqvec cat --version 1 events/`},

	"verify": {"Check pages, counts, statistics and indexes", `

It prints a line for each fault, or "ok" for a sound file. Any fault fails it.`, `
  parqvec verify orders.parquet
  parqvec verify sales/`},

	"explain": {"Print the plan of a scan, as Spark does", "", `
  parqvec explain --columns id --where "price > 100" sales/
  parqvec explain --analyze --where "id = 7" orders.parquet`},

	"bench": {"Time a scan, from open to close", `

It repeats the scan, and prints the least of each measure.`, `
  parqvec bench orders.parquet
  parqvec bench --json --threads 1 --columns price orders.parquet
  parqvec bench --seconds 10 --cpuprofile cpu.pprof sales/`},
}
