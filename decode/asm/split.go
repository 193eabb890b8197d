package asm

// StreamsStep is how many values the BYTE_STREAM_SPLIT kernels join at a time.
const StreamsStep = 32
