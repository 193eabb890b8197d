package rebase

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"
)

func TestEveryZoneIsWellFormed(t *testing.T) {
	syntax := regexp.MustCompile(`^\S+( -?\d+ -?\d+){2,}\r?\n$`)
	for line := range strings.Lines(zones) {
		if !syntax.MatchString(line) {
			t.Fatalf("%q", line)
		}
		for _, p := range parseZone(strings.Fields(line)[1:]).periods { // Rule.Bounds relies on this
			if historical := p.standard - p.shift; max(p.standard, -p.standard, historical, -historical) >= secondsPerDay {
				t.Errorf("%q has an offset of a day or more", line)
			}
		}
	}
}

func TestUnknownZonesAreRefused(t *testing.T) {
	for _, name := range []string{"Mars/Olympus", "GMT+24", "GMT+08:60", "Africa", "Local"} {
		if _, err := loadZone(name); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAgainstSpark(t *testing.T) {
	path := os.Getenv("PARQVEC_TEST_ZONES")
	if path == "" {
		t.Skip("needs the samples that `.ci/integration spark` makes")
	}
	samples, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	rules, numWrong := map[string]*Rule{}, 0
	for line := range strings.Lines(string(samples)) {
		var name string
		var stored, want int64
		if _, err := fmt.Sscan(line, &name, &stored, &want); err != nil {
			t.Fatal(err)
		}
		if rules[name] == nil {
			rules[name] = legacyRule(name, time.Millisecond)
		}
		got := []int64{stored * 1000}
		if err := rules[name].Timestamps(got); (err != nil || got[0] != want*1000) && numWrong < 20 {
			numWrong++
			t.Errorf("%s: %d became %d (%v), and in Spark %d", name, stored, got[0]/1000, err, want)
		}
	}
	if len(rules) < strings.Count(zones, "\n") {
		t.Errorf("only %d zones were compared", len(rules))
	}
}
