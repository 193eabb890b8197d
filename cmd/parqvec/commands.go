package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/parqvec/parqvec/cmd/parqvec/internal/tool"
	"github.com/parqvec/parqvec/export"
	"github.com/parqvec/parqvec/integrations/arrow"
	"github.com/parqvec/parqvec/integrations/spark"
	"github.com/parqvec/parqvec/internal/base/mem"
)

func catCommand() *cobra.Command {
	var format string
	var keepFormulas bool
	var arrowOptions arrow.Options
	cmd := scanCommand("cat", func(cmd *cobra.Command, scan tool.Scan) error {
		mem.UseHugePages() // an export fills its buffers once, so page faults are much of its time
		switch ctx, out := cmd.Context(), outputOf(cmd); format {
		case "csv":
			return scan.CatCSV(ctx, out, export.CSVOptions{KeepFormulas: keepFormulas, EscapeControls: out.isTerminal})
		case "json":
			return scan.CatJSONArray(ctx, out)
		case "arrow":
			return scan.CatArrow(ctx, out, arrowOptions)
		case "unsaferow":
			return scan.CatUnsafeRows(ctx, out)
		default:
			return scan.CatJSON(ctx, out)
		}
	})
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if (format == "arrow" || format == "unsaferow") && outputOf(cmd).isTerminal {
			return fmt.Errorf("the format %s is binary: redirect it to a file or a pipe", format)
		}
		return nil
	}
	addChoice(cmd, "format", "`FORMAT` is jsonl (default), json, csv, arrow, unsaferow", &format, "jsonl", "json", "csv", "arrow", "unsaferow")
	cmd.Flags().VarP(cmd.Flags().Lookup("limit").Value, "rows", "n", "print `N` rows: the same as --limit")
	cmd.Flags().BoolVar(&keepFormulas, "no-guard", false, "in CSV, put no ' before strings such as =1+2")
	cmd.Flags().BoolVar(&arrowOptions.Int96Nanos, "int96-nanos", false, "in Arrow, give INT96 timestamps in nanoseconds")
	cmd.Flags().BoolVar(&arrowOptions.Views, "views", false, "in Arrow, give strings and binaries as views")
	cmd.Flags().StringSliceVar(&arrowOptions.Dictionaries, "dictionary", nil, "in Arrow, give the columns `A,B` as dictionaries")
	return cmd
}

func benchCommand() *cobra.Command {
	var asJSON, ordered bool
	var output string
	seconds := 1.0
	cmd := scanCommand("bench", func(cmd *cobra.Command, scan tool.Scan) error {
		timing, err := scan.Bench(cmd.Context(), seconds, tool.Work{Ordered: ordered, AsRows: output == "unsaferow"})
		if err != nil {
			return err
		}
		if asJSON {
			return timing.WriteJSON(cmd.OutOrStdout())
		}
		return timing.WriteText(cmd.OutOrStdout())
	})
	flags := cmd.Flags()
	flags.BoolVar(&asJSON, "json", false, "print the result as JSON")
	flags.BoolVar(&ordered, "ordered", false, "keep the rows in order, as cat does")
	flags.Func("seconds", "repeat the scan for `S` seconds (default 1)", secondsInto(&seconds))
	addChoice(cmd, "output", "`FORM` is batches (the default) or unsaferow", &output, "batches", "unsaferow")
	return cmd
}

func explainCommand() *cobra.Command {
	var batched, analyze bool
	cmd := scanCommand("explain", func(cmd *cobra.Command, scan tool.Scan) error {
		return scan.Explain(cmd.Context(), cmd.OutOrStdout(), batched, analyze)
	})
	cmd.Flags().BoolVar(&analyze, "analyze", false, "run the plan, and print its metrics too")
	cmd.Flags().BoolVar(&batched, "batched", true, "false turns whole-stage codegen off")
	return cmd
}

func schemaCommand() *cobra.Command {
	var format string
	cmd := scanCommand("schema", func(cmd *cobra.Command, scan tool.Scan) error {
		return scan.Schema(cmd.Context(), cmd.OutOrStdout(), format)
	})
	addFormatOrJSON(cmd, "`FORMAT` is text (for files), spark (datasets) or json", &format, "text", "spark")
	return cmd
}

func metaCommand() *cobra.Command {
	var format string
	var raw, onlySummary bool
	cmd := fileCommand("meta", func(cmd *cobra.Command, in tool.Input) error {
		switch {
		case raw:
			return in.RawMeta(cmd.Context(), cmd.OutOrStdout())
		case format == "json":
			return in.MetaJSON(cmd.Context(), cmd.OutOrStdout())
		default:
			return in.Meta(cmd.Context(), cmd.OutOrStdout(), onlySummary)
		}
	})
	addFormatOrJSON(cmd, "`FORMAT` is text (the default) or json", &format, "text")
	cmd.Flags().BoolVar(&raw, "raw", false, "print every Thrift field, unknown ones too")
	cmd.Flags().BoolVar(&onlySummary, "summary", false, "print only the summary of a dataset or a table")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if raw && format == "json" {
			return errors.New("--raw has no JSON form")
		}
		if onlySummary && (raw || format == "json") {
			return errors.New("--summary is only for the text format")
		}
		return nil
	}
	return cmd
}

func historyCommand() *cobra.Command {
	var format string
	cmd := fileCommand("history", func(cmd *cobra.Command, in tool.Input) error {
		return in.History(cmd.Context(), cmd.OutOrStdout(), format == "jsonl")
	})
	addChoice(cmd, "format", "`FORMAT` is text (the default) or jsonl", &format, "text", "jsonl")
	return cmd
}

func verifyCommand() *cobra.Command {
	return fileCommand("verify", func(cmd *cobra.Command, in tool.Input) error { return in.Verify(cmd.Context(), cmd.OutOrStdout()) })
}

// sparkWorkerCommand is hidden, as only the connector runs it.
func sparkWorkerCommand() *cobra.Command {
	return &cobra.Command{Use: "spark-worker", Hidden: true, Run: func(*cobra.Command, []string) { spark.Worker{}.Main() }}
}
