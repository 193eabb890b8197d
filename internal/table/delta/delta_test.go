package delta

import "testing"

// The example is that of the protocol, so it does not depend on our own encoder.
func TestNameOfAVector(t *testing.T) {
	if got := must(nameByUUID("ab^-aqEH.-t@S}K{vb[*k^")); got != "ab/deletion_vector_d2c639aa-8816-431a-aaf6-d3fe2512ff61.bin" {
		t.Errorf("got %s", got)
	}
}

func TestTypeChanges(t *testing.T) {
	for want, changes := range map[bool][][2]string{
		true: {
			{"byte", "long"}, {"integer", "double"}, {"float", "double"}, {"date", "timestamp_ntz"}, {"varchar(5)", "string"},
			{"integer", "decimal(11,1)"}, {"long", "decimal(20,0)"}, {"decimal(5,2)", "decimal(7,4)"},
		},
		false: {
			{"long", "integer"}, {"long", "double"}, {"integer", "float"}, {"date", "timestamp"}, {"long", "string"}, {"", "long"},
			{"integer", "decimal(10,1)"}, {"decimal(5,2)", "decimal(6,4)"}, {"decimal(5,2)", "decimal(9,1)"}, {"double", "decimal(38,0)"},
		},
	} {
		for _, c := range changes {
			if widens(c[0], c[1]) != want {
				t.Errorf("%s widens to %s: want %v", c[0], c[1], want)
			}
		}
	}
}
