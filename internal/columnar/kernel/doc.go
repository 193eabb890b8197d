// Package kernel holds the hot loops other than decoders: bitmaps, null expansion, list offsets,
// conversions between widths, and the comparison and compaction that filters need.
//
// A bitmap is a []uint64 whose bit i is bit i%64 of word i/64. In inputs and
// outputs alike, the bits of the last word that lie past the length are zero.
//
// No function allocates, needs padding or touches memory outside the slices it
// is given. Callers check what comes from a file: arguments that do not fit
// one another are a bug, and may panic.
package kernel
