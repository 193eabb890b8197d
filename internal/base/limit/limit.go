// Package limit holds the limits that a user can set: their defaults, the error
// that names one, and the budget that counts a scan's memory.
package limit

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/parqvec/parqvec/internal/base/errs"
)

// Limits has the fields of reader.Limits, which documents them. 0 means the default.
type Limits struct {
	FooterBytes, SchemaDepth, Columns, PageBytes, ListLength, ScanBytes, LogBytes int64
}

// A Name stands for one field of Limits.
type Name uint8

// The names.
const (
	FooterBytes Name = iota
	SchemaDepth
	Columns
	PageBytes
	ListLength
	ScanBytes
	LogBytes

	// NumNames lets a loop range over them.
	NumNames
)

// maxSchemaDepth keeps recursion over a schema well within a goroutine's stack, and levels within 16 bits.
const maxSchemaDepth = 10_000

var table = [NumNames]struct {
	name, subject string
	byDefault     int64
}{
	FooterBytes: {"FooterBytes", "a footer of %d bytes", 512 << 20},
	SchemaDepth: {"SchemaDepth", "a schema that nests %d groups or more", 1000},
	Columns:     {"Columns", "a schema of %d columns and groups", 1_000_000},
	PageBytes:   {"PageBytes", "a page of %d bytes", 1536 << 20},
	ListLength:  {"ListLength", "a row with %d list elements or more", 100_000_000},
	ScanBytes:   {"ScanBytes", "a scan that needs %d bytes of memory or more", min(4<<30, math.MaxInt/2)},
	LogBytes:    {"LogBytes", "a table's log or deletes of %d bytes or more", min(16<<30, math.MaxInt/2)},
}

func (n Name) String() string { return table[n].name }

func (n Name) refuse(amount, most int64) error {
	return errs.Limit(table[n].subject+" is past the limit %v=%d", amount, n, most)
}

// Field returns the field of that name.
func (l *Limits) Field(n Name) *int64 {
	return [NumNames]*int64{&l.FooterBytes, &l.SchemaDepth, &l.Columns, &l.PageBytes, &l.ListLength, &l.ScanBytes, &l.LogBytes}[n]
}

// Set sets a field by its name, in any case.
func (l *Limits) Set(name string, value int64) error {
	var names []string
	for n := range NumNames {
		names = append(names, n.String())
		if strings.EqualFold(name, n.String()) {
			*l.Field(n) = value
			return l.Validate()
		}
	}
	return fmt.Errorf("unknown limit %q: there are %s", name, strings.Join(names, ", "))
}

// Changed returns the fields that are not 0, by name.
func (l *Limits) Changed() map[string]int64 {
	changed := map[string]int64{}
	for n := range NumNames {
		if value := *l.Field(n); value != 0 {
			changed[n.String()] = value
		}
	}
	return changed
}

// Of returns the limit that is in force.
func (l *Limits) Of(n Name) int64 { return cmp.Or(*l.Field(n), table[n].byDefault) }

// Check refuses an amount that is past a limit.
func (l *Limits) Check(n Name, amount int64) error {
	if most := l.Of(n); amount > most {
		return n.refuse(amount, most)
	}
	return nil
}

// Validate returns an error if a limit is negative or too high.
func (l *Limits) Validate() error {
	for n := range NumNames {
		if l.Of(n) < 0 {
			return fmt.Errorf("the limit %v=%d is negative", n, l.Of(n))
		}
	}
	if l.SchemaDepth > maxSchemaDepth {
		return fmt.Errorf("the limit %v cannot be raised above %d", SchemaDepth, maxSchemaDepth)
	}
	return nil
}
