//go:build !amd64 || purego

package decode

func (*PlainBytes) readFast(dst []Span) []Span { return dst }
