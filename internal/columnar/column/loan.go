package column

// Package vector sets these, and package batchdata gives them their types.
var (
	Lend    func(dst, src any)
	EndLoan func(batch any)
)
