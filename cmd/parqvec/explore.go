package main

import (
	"math"

	"github.com/spf13/cobra"

	"github.com/parqvec/parqvec/cmd/parqvec/internal/tool"
	"github.com/parqvec/parqvec/internal/expr/colpath"
)

func showCommand() *cobra.Command {
	const sparkTruncate = 20
	layout := tool.Layout{Rows: 20, Truncate: sparkTruncate}
	cmd := scanCommand("show", func(cmd *cobra.Command, scan tool.Scan) error {
		if n, ok := scan.Pick.MaxRows(); ok && !cmd.Flags().Changed("rows") {
			layout.Rows = int(min(n, math.MaxInt32-1))
		}
		layout.Width = outputOf(cmd).width
		if layout.Vertical && layout.Width > 0 && !cmd.Flags().Changed("truncate") {
			layout.Truncate = layout.Width // each value has a line to itself
		}
		return scan.Show(cmd.Context(), cmd.OutOrStdout(), layout)
	})
	cmd.Flags().FuncP("rows", "n", "show `N` rows (default 20)", countInto(&layout.Rows))
	cmd.Flags().Func("truncate", "cut cells to `N` characters, 0 for none (default 20)", countInto(&layout.Truncate))
	cmd.Flags().BoolVar(&layout.Vertical, "vertical", false, "print a line for each column of each row")
	return cmd
}

func countCommand() *cobra.Command {
	var by []string
	format, top := "text", math.MaxInt
	cmd := scanCommand("count", func(cmd *cobra.Command, scan tool.Scan) error {
		out := outputOf(cmd)
		if len(by) == 0 && format == "text" {
			return scan.Count(cmd.Context(), out)
		}
		return scan.CountBy(cmd.Context(), out, by, top, tool.Style{Format: format, Width: out.width})
	})
	cmd.Flags().Func("by", "count each group of this `LIST` of columns", func(list string) error {
		by = append(by, colpath.SplitList(list)...)
		return nil
	})
	cmd.Flags().Func("top", "print only the `N` largest groups", countInto(&top))
	addChoice(cmd, "format", "`FORMAT` is text (the default), jsonl, json or csv", &format, "text", "jsonl", "json", "csv")
	complete(cmd, "by", completeColumns)
	complete(cmd, "top", cobra.NoFileCompletions)
	return cmd
}

func statsCommand() *cobra.Command {
	format := "text"
	cmd := scanCommand("stats", func(cmd *cobra.Command, scan tool.Scan) error {
		return scan.Stats(cmd.Context(), cmd.OutOrStdout(), tool.Style{Format: format, Width: outputOf(cmd).width})
	})
	addFormatOrJSON(cmd, "`FORMAT` is text (the default), jsonl or json", &format, "text", "jsonl")
	return cmd
}

func countInto(n *int) func(string) error {
	return count(func(value int64) { *n = int(min(value, math.MaxInt32-1)) })
}
