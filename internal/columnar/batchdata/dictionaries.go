package batchdata

import "context"

type dictionariesKey struct{}

// AcceptDictionaries tells the scans of a dataset under the returned context that
// their consumer handles kept dictionaries. They may still give plain batches.
func AcceptDictionaries(ctx context.Context) context.Context {
	return context.WithValue(ctx, dictionariesKey{}, true)
}

// AcceptsDictionaries reports whether ctx comes from [AcceptDictionaries].
func AcceptsDictionaries(ctx context.Context) bool { return ctx.Value(dictionariesKey{}) != nil }
