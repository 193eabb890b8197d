package tool

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"strings"
)

// ParseHeaders reads arguments like "Name: value", and like @FILE for a file of such lines.
// Its errors quote none of them, as any may be a secret.
func ParseHeaders(args []string) (http.Header, error) {
	header := http.Header{}
	for _, text := range args {
		if path, isFile := strings.CutPrefix(text, "@"); isFile {
			var err error
			if text, err = readHeaderFile(path); err != nil {
				return nil, fmt.Errorf("the file of --header: %w", err)
			}
		}
		for line := range strings.Lines(text) {
			name, value, hasColon := strings.Cut(strings.TrimSpace(line), ":")
			if hasColon {
				header.Add(name, strings.TrimSpace(value))
			} else if name != "" {
				return nil, errors.New(`--header wants "Name: value", or @FILE with one such header on each line`)
			}
		}
	}
	return header, nil
}

func readHeaderFile(path string) (string, error) {
	const maxBytes = 1 << 20
	f, err := os.Open(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return "", pathErr.Err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(f, maxBytes+1))
	if len(text) > maxBytes {
		return "", errors.New("it is larger than 1 MiB")
	}
	return string(text), err
}
