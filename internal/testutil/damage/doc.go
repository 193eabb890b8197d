// Package damage tests parqvec on damaged files and tables, in one process and from memory:
//
//	go test ./internal/testutil/damage -v -timeout 0 -seed 1 -inputs 1000000
//
// It writes small sound originals, damages one part of each, and makes the checksums and lengths around that
// part good again, so that the damage reaches the decoders. Each input is scanned with both kernel sets. They
// must give the same rows or both refuse, with no panic, and within caps on time and memory.
//
// An input follows from the seed and its number alone, so a failure comes with a command that replays it.
package damage
