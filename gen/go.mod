module github.com/parqvec/parqvec/gen

go 1.26.0

replace github.com/parqvec/parqvec => ..

require (
	github.com/mmcloughlin/avo v0.6.0
	github.com/parqvec/parqvec v0.0.0-00010101000000-000000000000
)

require (
	golang.org/x/mod v0.43.0 // indirect
	golang.org/x/sync v0.25.0 // indirect
	golang.org/x/tools v0.53.0 // indirect
)
