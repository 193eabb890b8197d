package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/parqvec/parqvec/cmd/parqvec/internal/tool"
)

// addPickFlags adds the flags that select rows by number.
func addPickFlags(cmd *cobra.Command, scan *tool.Scan) {
	flags, pick := cmd.Flags(), &scan.Pick
	flags.Func("take", "read this `LIST` of rows, counted from 0, as in 7,0,7", func(list string) error {
		pick.Take = append([]int64{}, pick.Take...) // an empty list takes no row
		if strings.TrimSpace(list) == "" {
			return nil
		}
		for text := range strings.SplitSeq(list, ",") {
			if count(func(n int64) { pick.Take = append(pick.Take, n) })(strings.TrimSpace(text)) != nil {
				return fmt.Errorf("%q is not a row number: want whole numbers, 0 or more", text)
			}
		}
		return nil
	})
	flags.Func("sample", "read `N` distinct rows, drawn at random", count(func(n int64) { pick.Sample = &n }))
	flags.Func("tail", "read the last `N` rows", count(func(n int64) { pick.Tail = &n }))
	pick.Seed = rand.Uint64()
	flags.Func("seed", "draw the same sample for the same number `S`", func(text string) (err error) {
		if pick.Seed, err = strconv.ParseUint(text, 10, 64); err != nil {
			return errors.New("want a whole number, 0 or more")
		}
		return nil
	})
	for _, name := range []string{"take", "sample", "tail", "seed"} {
		complete(cmd, name, cobra.NoFileCompletions)
	}
	cmd.Args = cobra.MatchAll(cmd.Args, func(*cobra.Command, []string) error { return checkPick(cmd, scan) })
}

// checkPick refuses the flags whose result would depend on the order in which they apply.
func checkPick(cmd *cobra.Command, scan *tool.Scan) error {
	isSet := cmd.Flags().Changed
	var picks []string
	for _, name := range []string{"take", "sample", "tail"} {
		if isSet(name) {
			picks = append(picks, "--"+name)
		}
	}
	switch {
	case isSet("seed") && !isSet("sample"):
		return errors.New("--seed needs --sample")
	case len(picks) > 1:
		return fmt.Errorf("give only one of %s", strings.Join(picks, " and "))
	case len(picks) == 1 && (isSet("offset") || scan.Options.Limit != nil):
		return fmt.Errorf("%s says which rows to read: leave out --offset and --limit", picks[0])
	case isSet("take") && isSet("where"):
		return errors.New("--take with --where could count rows before or after the filter: leave one out")
	default:
		return nil
	}
}
