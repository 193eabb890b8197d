package main

import (
	"io"
	"os"
	"os/signal"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/parqvec/parqvec/cmd/parqvec/internal/tool"
	"github.com/parqvec/parqvec/internal/base/progress"
)

// An output is standard output. It keeps its first error, so that write errors can be told from read errors.
type output struct {
	w          io.Writer
	isTerminal bool
	width      int // of the terminal, or 0
	err        error
}

func outputOf(cmd *cobra.Command) *output { return cmd.OutOrStdout().(*output) }

func (o *output) Write(p []byte) (n int, _ error) {
	if o.err == nil {
		n, o.err = o.w.Write(p)
	}
	return n, o.err
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// terminalWidth returns 0 for a stream that is no terminal, and 80 for one that does not know its size.
func terminalWidth(stream any) int {
	if !isTerminal(stream) {
		return 0
	}
	if width, _, err := term.GetSize(int(stream.(*os.File).Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}

// showProgress gives the command's work a bar, if standard error is a terminal.
func showProgress(cmd *cobra.Command) (stop func()) {
	if !isTerminal(cmd.ErrOrStderr()) {
		return func() {}
	}
	terminal := cmd.ErrOrStderr().(*os.File)
	columns, _, _ := term.GetSize(int(terminal.Fd()))
	bar := tool.NewProgressBar(terminal, columns, time.Now())
	cmd.SetContext(progress.With(cmd.Context(), &bar.Meter))
	cmd.SetErr(bar.Above(terminal))
	if out := outputOf(cmd); out.isTerminal {
		out.w = bar.Above(out.w)
	}

	var drawing sync.WaitGroup
	done := make(chan struct{})
	drawing.Go(func() { animate(bar, done) })
	return func() {
		close(done)
		drawing.Wait()
	}
}

// animate draws the bar until the work is done or interrupted, and then clears it.
func animate(bar *tool.ProgressBar, done <-chan struct{}) {
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)
	for ticks := time.Tick(100 * time.Millisecond); ; {
		select {
		case now := <-ticks:
			bar.Tick(now)
		case <-done:
			bar.Clear()
			return
		case <-interrupts:
			bar.Clear()
			signal.Stop(interrupts)
			interruptSelf()
			return
		}
	}
}

// interruptSelf raises SIGINT again. A shell stops its loop or script only if the program dies of the signal.
func interruptSelf() {
	self, err := os.FindProcess(os.Getpid())
	if err == nil {
		err = self.Signal(os.Interrupt)
	}
	if err != nil {
		os.Exit(exitInterrupted) // Windows cannot send it
	}
}
