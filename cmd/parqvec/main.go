// Parqvec prints, counts, describes, verifies and times Parquet files, datasets and
// tables. Run it with --help for its commands, or see docs/tool.md.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"

	"github.com/parqvec/parqvec/cmd/parqvec/internal/tool"
	"github.com/parqvec/parqvec/internal/base/cpu"
	"github.com/parqvec/parqvec/internal/base/limit"
	"github.com/parqvec/parqvec/internal/text/render"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec"
)

// The exit statuses. The last two are what a shell reports for SIGINT and SIGPIPE.
const (
	exitOK          = 0
	exitError       = 1
	exitUsage       = 2
	exitInterrupted = 130
	exitClosedPipe  = 141
)

func main() {
	ignoreSIGPIPE()
	os.Exit(run(os.Args[1:], os.Stdout, os.Stderr))
}

func run(args []string, stdout, stderr io.Writer) int {
	out := &output{w: stdout, isTerminal: isTerminal(stdout), width: terminalWidth(stdout)}
	root := rootCommand(out, stderr)
	root.SetArgs(args)

	cmd, err := root.ExecuteC()
	if out.err != nil { // even in the help, whose errors cobra drops
		err = failure{out.err}
	}
	switch {
	case err == nil:
		return exitOK
	case isClosedPipe(out.err):
		return exitClosedPipe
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

func rootCommand(stdout *output, stderr io.Writer) *cobra.Command {
	root := withHelp(&cobra.Command{
		Use:                        "parqvec",
		Version:                    version(),
		SilenceErrors:              true,
		SilenceUsage:               true,
		SuggestionsMinimumDistance: 2,
		Args:                       cobra.ArbitraryArgs,
		RunE:                       refuseCommand,
	})
	root.AddCommand(catCommand(), showCommand(), explainCommand(), schemaCommand(), metaCommand(), historyCommand(),
		countCommand(), statsCommand(), verifyCommand(), benchCommand(), sparkWorkerCommand())
	root.SetOut(stdout)
	root.SetErr(stderr)
	// By default this command prints its help and succeeds, and `source <(…)` would then run the help text.
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.RunE = func(*cobra.Command, []string) error { return errors.New("completion needs the name of a shell") }
	}
	return root
}

func version() string {
	module := "unknown"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		module = info.Main.Version
	}
	return fmt.Sprintf("%s\n%s %s/%s, %s kernels", module, runtime.Version(), runtime.GOOS, runtime.GOARCH, cpu.Kernels())
}

// refuseCommand reports an unknown command in one line. Cobra's own suggestions take several.
func refuseCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 || args[0] == "" {
		return errors.New("no command given; try 'parqvec show FILE'")
	}
	if near := root.SuggestionsFor(args[0]); len(near) > 0 {
		return fmt.Errorf("unknown command %q; did you mean %q?", args[0], near[0])
	}
	return fmt.Errorf("unknown command %q", args[0])
}

// fileCommand returns a command that works on one file or more.
func fileCommand(name string, act func(*cobra.Command, tool.Input) error) *cobra.Command {
	var limits limit.Limits
	var keys keyFlags
	var catalog catalogFlags
	var access accessFlags
	options := map[string]string{}
	cmd := withHelp(&cobra.Command{
		Use: name + " [flags] PATH...",
		Args: func(_ *cobra.Command, paths []string) error {
			switch fromStdin := slices.Contains(paths, tool.StdinPath); {
			case len(paths) == 0:
				return fmt.Errorf("%s needs a path, or - for standard input", name)
			case fromStdin && len(paths) > 1:
				return errors.New("- for standard input must be the only path")
			case fromStdin && isTerminal(os.Stdin):
				return errors.New("standard input is a terminal: redirect a Parquet file to it")
			default:
				return catalog.check(paths)
			}
		},
		RunE: func(cmd *cobra.Command, paths []string) error {
			err := keys.around(func(decryption reader.Decryption) error {
				in := tool.NewInput(paths)
				in.Limits, in.Decryption, in.SourceOptions = limits, decryption, options
				if err := access.applyTo(&in); err != nil {
					return err
				}
				if err := catalog.resolve(cmd.Context(), &in); err != nil {
					return err
				}
				return work(cmd, in, act)
			})
			if err != nil {
				return failure{err}
			}
			return nil
		},
	})
	addMaxFlag(cmd, &limits)
	addOptionFlag(cmd, options)
	if name != "history" {
		addPastFlags(cmd, options)
	}
	keys.addTo(cmd)
	catalog.addTo(cmd)
	access.addTo(cmd)
	return cmd
}

func work(cmd *cobra.Command, in tool.Input, act func(*cobra.Command, tool.Input) error) error {
	if err := cpu.CheckCap(); err != nil {
		return err
	}
	defer showProgress(cmd)()
	in.Warn = func(s scanexec.Skipped) {
		fmt.Fprintf(cmd.ErrOrStderr(), "parqvec: warning: %s\n", render.Printable(s.Path+": "+s.Reason))
	}
	if in.Paths[0] != tool.StdinPath {
		return act(cmd, in)
	}
	return in.WithStdin(cmd.Context(), os.Stdin, func(in tool.Input) error { return act(cmd, in) })
}
