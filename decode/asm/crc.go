package asm

// CRCBlock is the number of bytes that FoldCRC takes at once.
const CRCBlock = 128
