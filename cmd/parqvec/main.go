// Parqvec prints, counts, describes, verifies and times Parquet files. Run it
// with --help for its commands, or see docs/tool.md.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/parqvec/parqvec/internal/cpu"
	"github.com/parqvec/parqvec/internal/render"
)

// The exit statuses.
const (
	exitOK    = 0
	exitError = 1
	exitUsage = 2
)

func main() { os.Exit(run(os.Args[1:], os.Stdout, os.Stderr)) }

func run(args []string, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:                "parqvec",
		Short:              "Print, count, describe, verify and time Parquet files",
		SilenceErrors:      true,
		SilenceUsage:       true,
		DisableSuggestions: true,
		CompletionOptions:  cobra.CompletionOptions{DisableDefaultCmd: true},
		RunE:               func(*cobra.Command, []string) error { return errors.New("no command given") },
	}
	root.AddCommand(catCommand(), showCommand(), explainCommand(), schemaCommand(), metaCommand(), countCommand(), verifyCommand(), benchCommand())
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)

	cmd, err := root.ExecuteC()
	switch {
	case err == nil:
		return exitOK
	case errors.As(err, new(failure)):
		fmt.Fprintf(stderr, "parqvec: %s\n", render.Printable(err.Error()))
		return exitError
	default:
		fmt.Fprintf(stderr, "parqvec: %s\nRun '%s --help' for usage.\n", render.Printable(err.Error()), cmd.CommandPath())
		return exitUsage
	}
}

// A failure is an error in a command's work. Any other error is wrong usage.
type failure struct{ error }

// An action is the work of a command, once its flags are parsed.
type action func(cmd *cobra.Command, paths []string) error

// fileCommand returns a command that works on one file or more.
func fileCommand(name, summary string, act action) *cobra.Command {
	return &cobra.Command{
		Use:   name + " [flags] PATH...",
		Short: summary,
		Args: func(_ *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				return fmt.Errorf("%s needs a path", name)
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, paths []string) error {
			if err := cpu.CheckCap(); err != nil {
				return failure{err}
			}
			if err := act(cmd, paths); err != nil {
				return failure{err}
			}
			return nil
		},
	}
}
