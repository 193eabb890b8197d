package format

// ParsePageStatistics returns the statistics in the data page header b, whose
// bounds are views of b. A scan has no use for them, so ParsePageHeader leaves them out.
func ParsePageStatistics(b []byte) (Statistics, error) {
	s := Statistics{NullCount: -1, NaNCount: -1}
	d := decoder{b: b}
	for f := d.next(noField); f != noField; f = d.next(f) {
		if f != 5<<4|wireStruct && f != 8<<4|wireStruct {
			d.skip(f)
			continue
		}
		// Each version's statistics have the id that its header has in the PageHeader.
		for inner := d.next(noField); inner != noField; inner = d.next(inner) {
			if inner == f {
				d.statistics(&s)
			} else {
				d.skip(inner)
			}
		}
	}
	return s, d.err
}
