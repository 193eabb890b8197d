package scalar

import (
	"regexp"
	"sync"
	"time"
)

var (
	offsetSyntax = regexp.MustCompile(`^([+-])(\d\d)(?::?(\d\d))?$`)
	// A name becomes a path below the zone database, so it has no dot.
	zoneNameSyntax = regexp.MustCompile(`^[A-Z][\w+-]*(/[\w+-]+)*$`)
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
	if m := offsetSyntax.FindStringSubmatch(name); m != nil {
		if offset, ok := offsetOf(m[1:]); ok {
			return time.FixedZone(name, int(offset/time.Second))
		}
	}
	if name != "Local" && zoneNameSyntax.MatchString(name) {
		if zone, err := time.LoadLocation(name); err == nil {
			return zone
		}
	}
	return time.UTC
}
