package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/parqvec/parqvec/cmd/parqvec/internal/tool"
	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/base/limit"
	"github.com/parqvec/parqvec/internal/base/scalar"
	"github.com/parqvec/parqvec/internal/expr/colpath"
)

// scanCommand returns a command with the flags that all scans share.
func scanCommand(name string, act func(*cobra.Command, tool.Scan) error) *cobra.Command {
	var scan tool.Scan
	var conditions []string
	var profiles tool.Profiles
	cmd := fileCommand(name, func(cmd *cobra.Command, in tool.Input) error {
		scan.Input = in
		for _, text := range conditions {
			where, err := filter.Parse(text)
			if err != nil {
				return err
			}
			if scan.Options.Filter != nil {
				where = filter.And(scan.Options.Filter, where)
			}
			scan.Options.Filter = where
		}
		scan, err := scan.ResolveColumns(cmd.Context())
		if err != nil {
			return err
		}
		return profiles.Around(func() error { return act(cmd, scan) })
	})

	flags, opts := cmd.Flags(), &scan.Options
	flags.Func("columns", "read only this `LIST` of columns, as in a,b.c or *", func(list string) error {
		opts.Columns = colpath.SplitList(list)
		return nil
	})
	flags.StringArrayVar(&conditions, "where", nil, "keep the rows for which `EXPR` is true, as in \"n > 5\"")
	flags.Func("offset", "skip the first `N` rows", count(func(n int64) { opts.Offset = n }))
	flags.Func("limit", "stop after `N` rows", count(func(n int64) { opts.Limit = &n }))
	addPickFlags(cmd, &scan)
	flags.Func("threads", "decode on at most `N` threads (default: all cores)", count(func(n int64) { opts.Threads = int(min(n, math.MaxInt32)) }))
	flags.Func("batch-size", "put at most `N` rows in a batch", count(func(n int64) { opts.BatchSize = int(min(n, math.MaxInt32)) }))
	flags.BoolVar(&scan.MergeSchema, "merge-schema", false, "infer the schema from every file, however many")
	flags.Func("schema", "read as `TEXT` or @FILE says: \"id int64, s string\"", func(text string) (err error) {
		scan.UserSchema, err = tool.ParseSchema(text)
		return err
	})
	flags.BoolVar(&opts.SkipChecksums, "no-checksums", false, "do not check the CRCs of pages")
	flags.StringVar(&profiles.CPU, "cpuprofile", "", "write a CPU profile to `FILE`")
	flags.StringVar(&profiles.Memory, "memprofile", "", "write a profile of allocations to `FILE`")
	complete(cmd, "columns", completeColumns)
	for _, name := range []string{"where", "offset", "limit", "threads", "batch-size", "schema"} {
		complete(cmd, name, cobra.NoFileCompletions)
	}
	return cmd
}

func addMaxFlag(cmd *cobra.Command, limits *limit.Limits) {
	cmd.Flags().Func("max", "set a limit by `NAME=N`, as in ScanBytes=8g", func(text string) error {
		name, number, found := strings.Cut(text, "=")
		if !found {
			return errors.New("want NAME=N, as in ScanBytes=8g")
		}
		value, err := limit.ParseAmount(number)
		if err != nil {
			return err
		}
		return limits.Set(strings.TrimSpace(name), value)
	})
}

func addOptionFlag(cmd *cobra.Command, options map[string]string) {
	cmd.Flags().Func("option", "set a dataset's option or setting by `KEY=VAL`", func(text string) error {
		key, value, found := strings.Cut(text, "=")
		if !found {
			return errors.New("want KEY=VALUE, as in basePath=sales")
		}
		options[strings.ToLower(strings.TrimSpace(key))] = value
		return nil
	})
	complete(cmd, "option", cobra.NoFileCompletions)
}

// addPastFlags adds the flags for time travel, which are short for options.
func addPastFlags(cmd *cobra.Command, options map[string]string) {
	cmd.Flags().Func("version", "read a Delta table at version `N`", count(func(n int64) { options["versionasof"] = fmt.Sprint(n) }))
	cmd.Flags().Func("snapshot", "read an Iceberg table at the snapshot `ID`", func(text string) error {
		options["snapshotid"] = text
		if _, err := strconv.ParseInt(text, 10, 64); err != nil {
			return errors.New("want a whole number; for a branch or a tag, use --ref")
		}
		return nil
	})
	cmd.Flags().Func("ref", "read an Iceberg table at the branch or tag `NAME`", func(name string) error {
		options["ref"] = name
		return nil
	})
	cmd.Flags().Func("as-of", "read a table as it was at `TIME`, in UTC by default", func(text string) error {
		options["timestampasof"] = text
		_, err := scalar.ParseInstant(scalar.Trim(text))
		return err
	})
	for _, name := range []string{"version", "snapshot", "ref", "as-of"} {
		complete(cmd, name, cobra.NoFileCompletions)
	}
}

// count returns the parser of a flag whose value is a decimal number that is not negative.
func count(set func(int64)) func(string) error {
	return func(text string) error {
		n, err := strconv.ParseInt(text, 10, 64)
		if err != nil || n < 0 {
			return errors.New("want a whole number, 0 or more")
		}
		set(n)
		return nil
	}
}

func secondsInto(seconds *float64) func(string) error {
	return func(text string) error {
		s, err := strconv.ParseFloat(text, 64)
		if err != nil || s < 0 || math.IsNaN(s) || math.IsInf(s, 0) {
			return errors.New("want a number of seconds, 0 or more")
		}
		*seconds = s
		return nil
	}
}

// addChoice adds a flag whose value is one of the choices.
func addChoice(cmd *cobra.Command, name, usage string, chosen *string, choices ...string) {
	cmd.Flags().Func(name, usage, func(text string) error {
		if !slices.Contains(choices, text) {
			return fmt.Errorf("want %s", strings.Join(choices, " or "))
		}
		*chosen = text
		return nil
	})
	complete(cmd, name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
}

// addFormatOrJSON adds --format with the choice json too, and the --json that bench has.
func addFormatOrJSON(cmd *cobra.Command, usage string, format *string, others ...string) {
	addChoice(cmd, "format", usage, format, append(others, "json")...)
	cmd.Flags().BoolFunc("json", "short for --format json", func(text string) error {
		asJSON, err := strconv.ParseBool(text)
		if asJSON {
			*format = "json"
		}
		return err
	})
}

// complete registers a flag's shell completion. That fails only if the flag does not exist, which is a bug.
func complete(cmd *cobra.Command, flag string, values cobra.CompletionFunc) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, values))
}

// completeColumns offers the columns of the paths typed so far, for the last name of a list.
func completeColumns(cmd *cobra.Command, paths []string, list string) (lists []string, _ cobra.ShellCompDirective) {
	const directive = cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
	if len(paths) == 0 || slices.Contains(paths, tool.StdinPath) {
		return nil, directive
	}
	// Completion cannot show an error. The command will report it when it runs.
	in, access, catalog := tool.NewInput(paths), accessFlagsOf(cmd), catalogFlagsOf(cmd)
	if err := access.applyTo(&in); err != nil {
		return nil, directive
	}
	if err := catalog.resolve(cmd.Context(), &in); err != nil {
		return nil, directive
	}
	names, _ := tool.Scan{Input: in}.ColumnNames(cmd.Context())
	before := list[:strings.LastIndex(list, ",")+1]
	for _, name := range names {
		// A name in backquotes is left out, since a shell would run it.
		if strings.HasPrefix(before+name, list) && !strings.HasPrefix(name, "`") {
			lists = append(lists, before+name)
		}
	}
	return lists, directive
}
