package eval

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

func TestLikeAgreesWithRegexp(t *testing.T) {
	pieces := map[string]string{"a": "a", "b": "b", "é": "é", "%": ".*", "_": ".", `\%`: "%", `\_`: "_", `\\`: `\\`, `\a`: `\\a`}
	inPatterns := []string{"a", "a", "b", "é", "%", "%", "_", "_", `\%`, `\_`, `\\`, `\a`}
	inValues := []string{"a", "a", "a", "b", "é", "中", "%", "_", `\`, "\n", "\xff"}
	rng := rand.New(rand.NewPCG(1, 0))
	for range 3000 {
		var like, expression string
		for range rng.IntN(6) {
			piece := inPatterns[rng.IntN(len(inPatterns))]
			like, expression = like+piece, expression+pieces[piece]
		}
		p, want := parsePattern(like), regexp.MustCompile("(?s)^"+expression+"$")
		for range 30 {
			var value string
			for range rng.IntN(6) {
				value += inValues[rng.IntN(len(inValues))]
			}
			hasPrefix := withPrefix(p.prefix()).contains(value)
			if matches := want.MatchString(value); p.match(value) != matches || matches && !hasPrefix || p.isPrefix() && hasPrefix != matches {
				t.Fatalf("%q LIKE %q should be %v", value, like, matches)
			}
		}
	}
}

func TestPrefixOfTheLastByteHasNoEnd(t *testing.T) {
	if s := withPrefix("\xff"); !s.contains(strings.Repeat("\xff", 9)) || s.contains("\xfe\xff") {
		t.Errorf("got %q", s.cuts)
	}
}
