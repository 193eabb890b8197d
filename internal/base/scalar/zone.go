package scalar

import (
	"strings"
	"sync"
	"time"
)

// maxZones bounds the cache, whose keys come from files.
const maxZones = 1024

var zones = struct {
	sync.RWMutex
	byName map[string]*time.Location
}{byName: map[string]*time.Location{}}

// Zone returns the zone with an IANA name or an offset such as +05:30, or UTC if this machine knows no such zone.
func Zone(name string) *time.Location {
	if name == "" {
		return time.UTC
	}
	zones.RLock()
	zone := zones.byName[name]
	zones.RUnlock()
	if zone != nil {
		return zone
	}
	zone = loadZone(name)
	zones.Lock()
	defer zones.Unlock()
	if len(zones.byName) >= maxZones {
		clear(zones.byName)
	}
	zones.byName[name] = zone
	return zone
}

func loadZone(name string) *time.Location {
	c := cursor{rest: name}
	if offset := c.offset(); c.done() {
		return time.FixedZone(name, int(offset/time.Second))
	}
	if name != "Local" && isZoneName(name) {
		if zone, err := time.LoadLocation(name); err == nil {
			return zone
		}
	}
	return time.UTC
}

// isZoneName allows no dot, as a name becomes a path below the zone database.
func isZoneName(name string) bool {
	const capitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	for part := range strings.SplitSeq(name, "/") {
		if part == "" || strings.Trim(part, capitals+"abcdefghijklmnopqrstuvwxyz0123456789_+-") != "" {
			return false
		}
	}
	return strings.Contains(capitals, name[:1])
}
