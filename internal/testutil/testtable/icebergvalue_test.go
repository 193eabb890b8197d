package testtable

import (
	"testing"
	"time"

	"github.com/parqvec/parqvec/vector"
)

// The expected values are the examples of Iceberg's specification.
func TestTransformsFollowTheSpecification(t *testing.T) {
	at := time.Date(2017, 11, 16, 22, 31, 8, 0, time.UTC)
	micros, nanos := vector.Type{Unit: time.Microsecond}, vector.Type{Unit: time.Nanosecond}
	for _, c := range []struct {
		value any
		typ   vector.Type
		want  int32
	}{
		{value: int32(34), want: 2017239379},
		{value: int64(34), want: 2017239379},
		{value: vector.NewDecimal(1420, 2), want: -500754589},
		{at.Truncate(24 * time.Hour), vector.Type{Kind: vector.KindDate}, -653330422},
		{at.Sub(at.Truncate(24 * time.Hour)), micros, -662762989},
		{at, micros, -2047944441},
		{at.Add(1001), nanos, -1207196810},
		{value: "iceberg", want: 1210000089},
		{value: [16]byte([]byte("\xf7\x9c\x3e\x09\x67\x7c\x4b\xbd\xa4\x79\x3f\x34\x9c\xb7\x85\xe7")), want: 1488055340},
		{value: []byte{0, 1, 2, 3}, want: -188683207},
	} {
		if got := Hash(c.value, c.typ); got != c.want {
			t.Errorf("the hash of %v is %d, want %d", c.value, got, c.want)
		}
	}
	for transform, c := range map[string][2]any{
		"truncate[10]": {int32(-1), int32(-10)}, "truncate[50]": {vector.NewDecimal(1065, 2), vector.NewDecimal(1050, 2)}, "truncate[3]": {"iceberg", "ice"},
	} {
		if got := Transform(transform, c[0], vector.Type{}); got != c[1] {
			t.Errorf("%s of %v is %v, want %v", transform, c[0], got, c[1])
		}
	}
}
