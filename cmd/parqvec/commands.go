package main

import (
	"math"

	"github.com/spf13/cobra"

	"github.com/parqvec/parqvec/internal/limit"
	"github.com/parqvec/parqvec/internal/tool"
)

func catCommand() *cobra.Command {
	var format string
	cmd := scanCommand("cat", "Print the rows, a JSON object a line", func(cmd *cobra.Command, scan tool.Scan) error {
		switch format {
		case "arrow":
			return scan.CatArrow(cmd.Context(), cmd.OutOrStdout())
		case "unsaferow":
			return scan.CatUnsafeRows(cmd.Context(), cmd.OutOrStdout())
		default:
			return scan.CatJSON(cmd.Context(), cmd.OutOrStdout())
		}
	})
	cmd.Flags().Func("format", "`FORMAT` is jsonl (the default), arrow or unsaferow", oneOf(&format, "jsonl", "arrow", "unsaferow"))
	return cmd
}

func countCommand() *cobra.Command {
	return scanCommand("count", "Print the number of rows", func(cmd *cobra.Command, scan tool.Scan) error {
		return scan.Count(cmd.Context(), cmd.OutOrStdout())
	})
}

func benchCommand() *cobra.Command {
	var asJSON, ordered bool
	var output string
	seconds := 1.0
	cmd := scanCommand("bench", "Time a scan, from open to close", func(cmd *cobra.Command, scan tool.Scan) error {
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
	flags.Func("output", "`FORM` is batches (the default) or unsaferow", oneOf(&output, "batches", "unsaferow"))
	return cmd
}

func showCommand() *cobra.Command {
	numRows, truncate := 20, 20
	cmd := scanCommand("show", "Print the first rows as Spark's table", func(cmd *cobra.Command, scan tool.Scan) error {
		return scan.Show(cmd.Context(), cmd.OutOrStdout(), numRows, truncate)
	})
	into := func(n *int) func(string) error {
		return count(func(value int64) { *n = int(min(value, math.MaxInt32-1)) })
	}
	cmd.Flags().FuncP("rows", "n", "show `N` rows (default 20)", into(&numRows))
	cmd.Flags().Func("truncate", "cut cells to `N` characters, 0 for none (default 20)", into(&truncate))
	return cmd
}

func explainCommand() *cobra.Command {
	var batched, analyze bool
	cmd := scanCommand("explain", "Print the plan of a scan, as Spark does", func(cmd *cobra.Command, scan tool.Scan) error {
		return scan.Explain(cmd.Context(), cmd.OutOrStdout(), batched, analyze)
	})
	cmd.Flags().BoolVar(&analyze, "analyze", false, "run the plan, and print its metrics too")
	cmd.Flags().BoolVar(&batched, "batched", true, "false turns whole-stage codegen off")
	return cmd
}

func schemaCommand() *cobra.Command {
	var format string
	cmd := scanCommand("schema", "Print the columns and their types", func(cmd *cobra.Command, scan tool.Scan) error {
		return scan.Schema(cmd.Context(), cmd.OutOrStdout(), format)
	})
	cmd.Flags().Func("format", "`FORMAT` is text (for files) or spark (datasets)", oneOf(&format, "text", "spark"))
	return cmd
}

func metaCommand() *cobra.Command {
	var raw bool
	var limits limit.Limits
	cmd := fileCommand("meta", "Print the footer: row groups, chunks and statistics", func(cmd *cobra.Command, paths []string) error {
		paths, err := tool.Files(cmd.Context(), paths, warner(cmd))
		if err != nil {
			return err
		}
		if raw {
			return tool.RawMeta(cmd.Context(), cmd.OutOrStdout(), paths, limits)
		}
		return tool.Meta(cmd.Context(), cmd.OutOrStdout(), paths, limits)
	})
	cmd.Flags().BoolVar(&raw, "raw", false, "print every Thrift field, unknown ones too")
	addMaxFlag(cmd, &limits)
	return cmd
}

func verifyCommand() *cobra.Command {
	var limits limit.Limits
	cmd := fileCommand("verify", "Check pages, counts, statistics and indexes", func(cmd *cobra.Command, paths []string) error {
		paths, err := tool.Files(cmd.Context(), paths, warner(cmd))
		if err != nil {
			return err
		}
		return tool.Verify(cmd.Context(), cmd.OutOrStdout(), paths, limits)
	})
	addMaxFlag(cmd, &limits)
	return cmd
}
