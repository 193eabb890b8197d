//go:build mips || mips64 || ppc64 || s390x

package mem

// Values are viewed in place as Parquet stores them, which is little-endian.
// Failing to build is better than reading wrong numbers.
var _ = parqvecNeedsALittleEndianMachine
