package asm

// SearchBlock is the number of places that FindProbes tries at once.
const SearchBlock = 64
