package tool

import (
	"io"
	"strconv"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/base/progress"
)

const (
	// showDelay is how long the terminal must be idle before the bar appears.
	showDelay = 500 * time.Millisecond
	// figuresWidth holds "|| 100%  1000:00 left", and the "^C" that an interrupt echoes after it.
	figuresWidth = 24
	maxBarWidth  = 50
)

// A ProgressBar shows a meter on the last line of a terminal. It uses no escape
// sequence, and allocates nothing that bench would count.
type ProgressBar struct {
	Meter progress.Meter

	mu       sync.Mutex
	terminal io.Writer
	barWidth int
	line     []byte
	shown    bool

	start       time.Time // of the work that the meter now counts
	done, total float64   // at the last tick
	lastOutput  time.Time
	midLine     bool // the last output did not end its line
}

// NewProgressBar returns a bar for a terminal of that many columns, and work that starts now.
func NewProgressBar(terminal io.Writer, columns int, now time.Time) *ProgressBar {
	return &ProgressBar{terminal: terminal, barWidth: max(0, min(maxBarWidth, columns-figuresWidth-1)), start: now, lastOutput: now}
}

// Tick draws the bar if the work has advanced. So the bar does not draw over a pager that is blocking the output.
func (b *ProgressBar) Tick(now time.Time) {
	b.mu.Lock()
	defer b.mu.Unlock()
	done, total := b.Meter.Read()
	moved := done != b.done
	if total != b.total {
		b.start = now
	}
	b.done, b.total = done, total
	if !moved || b.midLine || now.Sub(b.lastOutput) < showDelay {
		return
	}
	b.line = append(b.line[:0], '\r')
	if total == 0 { // only standard input has no known end
		b.line = append(appendSize(b.line, done), " read"...)
	} else {
		b.line = b.appendProgress(b.line, min(1, done/total), now.Sub(b.start))
	}
	b.line, b.shown = b.padded(b.line, figuresWidth-len("^C")), true
	_, _ = b.terminal.Write(b.line) // a failure to draw must not fail the command
}

func (b *ProgressBar) appendProgress(buf []byte, fraction float64, elapsed time.Duration) []byte {
	buf = append(appendBar(append(buf, '|'), fraction, b.barWidth), "| "...)
	buf = append(strconv.AppendInt(buf, int64(100*fraction), 10), '%')
	// An early estimate is unreliable, and only four digits of minutes fit.
	if left := elapsed.Seconds() * (1 - fraction) / fraction; elapsed >= showDelay && left < 9999*60 {
		seconds := int64(left + 0.5)
		buf = strconv.AppendInt(append(buf, "  "...), seconds/60, 10)
		buf = append(append(buf, ':', '0'+byte(seconds%60/10), '0'+byte(seconds%10)), " left"...)
	}
	return buf
}

// padded lengthens a line, which starts with a carriage return, to that many columns past the bar.
func (b *ProgressBar) padded(line []byte, columns int) []byte {
	for range 1 + b.barWidth + columns - utf8.RuneCountInString(mem.String(line)) {
		line = append(line, ' ')
	}
	return line
}

// Clear takes the bar off the screen until the next tick.
func (b *ProgressBar) Clear() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.clear()
}

func (b *ProgressBar) clear() {
	if b.shown {
		b.line, b.shown = append(b.padded(append(b.line[:0], '\r'), figuresWidth), '\r'), false
		_, _ = b.terminal.Write(b.line)
	}
}

// Above wraps a writer to the bar's terminal, so that the bar is cleared before each write.
func (b *ProgressBar) Above(w io.Writer) io.Writer { return aboveBar{b, w} }

type aboveBar struct {
	bar *ProgressBar
	w   io.Writer
}

func (a aboveBar) Write(p []byte) (int, error) {
	a.bar.mu.Lock()
	defer a.bar.mu.Unlock()
	if len(p) > 0 {
		a.bar.clear()
		a.bar.lastOutput, a.bar.midLine = time.Now(), p[len(p)-1] != '\n'
	}
	return a.w.Write(p)
}
