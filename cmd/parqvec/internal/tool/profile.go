package tool

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/pprof"
)

// Profiles names the files that pprof profiles go to. An empty name asks for none.
type Profiles struct {
	CPU, Memory string
}

// Around runs work, and writes its profiles even if it fails.
func (p Profiles) Around(work func() error) error {
	return profile(p.Memory, recordAllocations, func() error {
		return profile(p.CPU, recordCPU, work)
	})
}

// profile creates the file first, so that a wrong path does not waste a long run.
func profile(path string, record func(io.Writer, func() error) error, work func() error) error {
	if path == "" {
		return work()
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	// Package pprof drops the errors of a CPU profile's writer.
	var recorded bytes.Buffer
	err = record(&recorded, work)
	_, writeErr := recorded.WriteTo(file)
	return cmp.Or(err, writeErr, file.Close())
}

func recordCPU(w io.Writer, work func() error) error {
	if err := pprof.StartCPUProfile(w); err != nil {
		return fmt.Errorf("CPU profile: %w", err)
	}
	defer pprof.StopCPUProfile()
	return work()
}

func recordAllocations(w io.Writer, work func() error) error {
	err := work()
	runtime.GC() // the profile ends at the last collection
	return cmp.Or(err, pprof.Lookup("allocs").WriteTo(w, 0))
}
