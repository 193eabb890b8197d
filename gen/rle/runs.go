package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/parqvec/parqvec/gen/internal/emit"
)

// done is where every loop goes to end its kernel.
const done LabelRef = "done"

// runs is the parameter r, an asm.RLECursor, in registers. Its offsets are addresses here.
type runs struct {
	left, at, packed, next, end GPVirtual
	width                       GPVirtual // nil where it is known to be 1
	valueSize                   GPVirtual // bytes in the value of a repeated run
}

func runsParam() gotypes.Component { return Dereference(Param("r")) }

// loadBitRuns loads runs of width 1.
func loadBitRuns() runs {
	r := runs{left: GP64(), at: GP64(), packed: GP64(), next: GP64(), end: GP64(), valueSize: GP64()}
	fields := runsParam()
	Load(fields.Field("Left"), r.left)
	Load(fields.Field("Packed"), r.packed)
	src := Load(fields.Field("Src").Base(), GP64())
	ADDQ(src, Load(fields.Field("At"), r.at))
	ADDQ(src, Load(fields.Field("Next"), r.next))
	ADDQ(src, Load(fields.Field("End"), r.end))
	MOVL(U32(1), r.valueSize.As32())
	return r
}

func loadRuns() runs {
	r := loadBitRuns()
	r.width = GP64()
	Load(runsParam().Field("Width"), r.width)
	LEAQ(Mem{Base: r.width, Disp: 7}, r.valueSize)
	SHRQ(U8(3), r.valueSize)
	return r
}

func (r runs) store() {
	fields := runsParam()
	src := Load(fields.Field("Src").Base(), GP64())
	SUBQ(src, r.at)
	SUBQ(src, r.next)
	Store(r.left, fields.Field("Left"))
	Store(r.packed.As8(), fields.Field("Packed"))
	Store(r.at, fields.Field("At"))
	Store(r.next, fields.Field("Next"))
}

// open emits the label "header" of s, which opens the next run once the current
// one is spent, and falls through. The run may be empty. One that has a header
// of over two bytes, or reaches past the end, is left unopened.
func (r runs) open(s scope) {
	header, high := GP64(), GP64()
	s.label("header")
	CMPQ(r.next, r.end)
	JCC(done)
	MOVBLZX(Mem{Base: r.next}, header.As32())
	LEAQ(Mem{Base: r.next, Disp: 1}, r.at)
	TESTB(header.As8(), header.As8())
	JPL(s.ref("parsed"))
	MOVBLZX(Mem{Base: r.at}, high.As32())
	TESTB(high.As8(), high.As8())
	JMI(done)
	INCQ(r.at)
	SHLL(U8(7), high.As32())
	LEAQ(Mem{Base: header, Index: high, Scale: 1, Disp: -0x80}, header)

	s.label("parsed")
	Comment("No branch on the kind of run: among short runs it is hard to predict.")
	count, values := header, GP64()
	MOVL(header.As32(), r.packed.As32())
	SHRL(U8(1), count.As32())
	size := copyOf(count)
	if r.width != nil {
		IMULQ(r.width, size)
	}
	LEAQ(Mem{Base: count, Index: count, Scale: 1}, values)
	SHLL(U8(2), values.As32())
	ANDL(U8(1), r.packed.As32())
	CMOVQEQ(r.valueSize, size)
	CMOVQEQ(count, values)
	ADDQ(r.at, size)
	CMPQ(size, r.end)
	JHI(done)
	MOVQ(size, r.next)
	MOVQ(values, r.left)
}

// ifPacked returns a register that holds value in a bit-packed run, and 0 in a repeated one.
func (r runs) ifPacked(value Register) GPVirtual {
	result := copyOf(r.packed)
	NEGQ(result)
	ANDQ(value, result)
	return result
}

// output is what remains of the parameter dst.
type output struct {
	at, room  GPVirtual // the address of the next value, and how many more fit
	valueSize int
}

func loadOutput(valueSize int) output {
	out := output{GP64(), GP64(), valueSize}
	Load(Param("dst").Base(), out.at)
	Load(Param("dst").Len(), out.room)
	return out
}

// vector returns the place of the i-th vector from here on.
func (out output) vector(i int) Mem { return Mem{Base: out.at, Disp: i * vectorSize} }

// prefetch asks for output further on. The vectors of a batch together outgrow the second-level cache.
func (out output) prefetch() { PREFETCHT0(Mem{Base: out.at, Disp: 1024}) }

// finish returns the number of values written.
func (out output) finish() {
	written := emit.Len("dst")
	SUBQ(out.room, written)
	Store(written, ReturnIndex(0))
	VZEROUPPER()
	RET()
}

// drain writes the current run in strides of the given number of values, then of a group once those no
// longer fit, and goes on to the header of s. A stride overshoots the run's end, so that most runs take
// one stride and cause no branch misprediction. write emits the stores for n values.
func (r runs) drain(s scope, out output, stride int, write func(n int)) {
	for _, n := range []int{stride, group} {
		loop := s.sub(n)
		loop.label("values")
		CMPQ(out.room, U32(n))
		JCS(loop.ref("too_many"))
		write(n)
		step := GP64()
		MOVL(U32(n), step.As32())
		lowerTo(step, r.left)
		LEAQ(Mem{Base: out.at, Index: step, Scale: uint8(out.valueSize)}, out.at)
		SUBQ(step, out.room)
		SUBQ(step, r.left)
		JEQ(s.ref("header"))
		if n == stride {
			r.drainLong(s, out, write) // after a stride, so that short runs never test for it
		}
		JMP(loop.ref("values"))
		loop.label("too_many")
	}
	JMP(done)
}

// drainLong writes the bulk of a long run, in a loop that has only one count to
// keep. It goes to the header of s if that spends the run, and else falls through.
func (r runs) drainLong(s scope, out output, write func(n int)) {
	stride, loop := 4*vectorSize/out.valueSize, s.sub("long")
	CMPQ(r.left, U32(4*stride))
	JCS(loop.ref("done"))
	todo := r.take(out, stride, loop.ref("done"))
	loop.label("values")
	write(stride)
	ADDQ(U32(stride*out.valueSize), out.at)
	SUBQ(U8(stride), todo)
	JNE(loop.ref("values"))
	TESTQ(r.left, r.left)
	JEQ(s.ref("header"))
	loop.label("done")
}

// take counts off as many whole strides as both the run and the output have,
// and returns the number of values. It jumps to none if there are none.
func (r runs) take(out output, stride int, none LabelRef) GPVirtual {
	n := copyOf(r.left)
	lowerTo(n, out.room)
	ANDQ(I8(-stride), n)
	JEQ(none)
	SUBQ(n, r.left)
	SUBQ(n, out.room)
	return n
}

// walk emits the loop over runs, starting with the current one. body takes a
// run, and ends by going to the header of s or to done.
func (r runs) walk(s scope, body func()) {
	JMP(s.ref("run"))
	r.open(s)
	s.label("run")
	body()
}

// finish emits the label done, and the end of the kernel.
func (r runs) finish(out output) {
	Label(string(done))
	r.store()
	out.finish()
}
