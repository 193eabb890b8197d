package format

import (
	"encoding/binary"
	"math"
)

// Edges is the algorithm by which a geography joins its points.
type Edges int8

var edgesNames = [...]string{"spherical", "vincenty", "thomas", "andoyer", "karney", "unknown"}

func (e Edges) String() string { return edgesNames[e] }

func (d *decoder) geoType(kind LogicalKind) Logical {
	logical := Logical{Kind: kind}
	for f := d.next(noField); f != noField; f = d.next(f) {
		switch f {
		case 1<<4 | wireBinary:
			logical.CRS = string(d.binary())
		case 2<<4 | wireI32:
			logical.Edges = Edges(min(uint32(d.i32()), uint32(len(edgesNames)-1)))
		default:
			d.skip(f)
		}
	}
	return logical
}

// GeoStatistics describes the shapes in a column chunk.
type GeoStatistics struct {
	// Bounds holds the least and the greatest X, Y, Z and M. One that is absent is NaN.
	Bounds [4][2]float64
	Types  []int32
}

// ParseGeoStatistics decodes [Chunk.Geo], whose Thrift is known to be whole.
func ParseGeoStatistics(b []byte) (s GeoStatistics) {
	for axis := range s.Bounds {
		s.Bounds[axis] = [2]float64{math.NaN(), math.NaN()}
	}
	d := decoder{b: b}
	for f := d.next(noField); f != noField; f = d.next(f) {
		switch f {
		case 1<<4 | wireStruct:
			d.boundingBox(&s.Bounds)
		case 2<<4 | wireList:
			for count, _ := d.list(wireI32); count > 0; count-- {
				s.Types = append(s.Types, d.i32())
			}
		default:
			d.skip(f)
		}
	}
	return s
}

func (d *decoder) boundingBox(bounds *[4][2]float64) {
	for f := d.next(noField); f != noField; f = d.next(f) {
		if i := f.id() - 1; f.wire() == wireDouble && i >= 0 && i < 8 && d.left() >= 8 {
			bounds[i/2][i%2] = math.Float64frombits(binary.LittleEndian.Uint64(d.b[d.pos:]))
		}
		d.skip(f)
	}
}
