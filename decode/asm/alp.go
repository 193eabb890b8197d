package asm

// ALPSlack is how many bytes past their packed numbers the ALP kernels may load.
const ALPSlack = 32
