package main

import (
	"github.com/spf13/cobra"

	"github.com/parqvec/parqvec/internal/tool"
)

func catCommand() *cobra.Command {
	cmd := scanCommand("cat", "Print the rows, a JSON object a line", func(cmd *cobra.Command, scan tool.Scan) error {
		return scan.Cat(cmd.Context(), cmd.OutOrStdout())
	})
	cmd.Flags().Func("format", "print rows in this `FORMAT`: jsonl (the default)", oneOf("jsonl"))
	return cmd
}

func countCommand() *cobra.Command {
	return scanCommand("count", "Print the number of rows", func(cmd *cobra.Command, scan tool.Scan) error {
		return scan.Count(cmd.Context(), cmd.OutOrStdout())
	})
}

func benchCommand() *cobra.Command {
	var asJSON bool
	seconds := 1.0
	cmd := scanCommand("bench", "Time a scan, from open to close", func(cmd *cobra.Command, scan tool.Scan) error {
		timing, err := scan.Bench(cmd.Context(), seconds)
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
	flags.Func("seconds", "repeat the scan for `S` seconds (default 1)", secondsInto(&seconds))
	flags.Func("output", "scan into this `FORM`: batches (the default)", oneOf("batches"))
	return cmd
}

func schemaCommand() *cobra.Command {
	return fileCommand("schema", "Print the columns and their types", func(cmd *cobra.Command, paths []string) error {
		return tool.Schema(cmd.OutOrStdout(), paths)
	})
}

func metaCommand() *cobra.Command {
	var raw bool
	cmd := fileCommand("meta", "Print the footer: row groups, chunks and statistics", func(cmd *cobra.Command, paths []string) error {
		if raw {
			return tool.RawMeta(cmd.Context(), cmd.OutOrStdout(), paths)
		}
		return tool.Meta(cmd.OutOrStdout(), paths)
	})
	cmd.Flags().BoolVar(&raw, "raw", false, "print every Thrift field, unknown ones too")
	return cmd
}
