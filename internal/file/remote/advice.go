package remote

import (
	"net/http"
	"strconv"
	"strings"
	"time"
)

// advisedPause returns how long a refusal asks the client to wait, or 0. Retry-After takes precedence.
func advisedPause(header http.Header) time.Duration {
	retryAfter := header.Get("Retry-After")
	if date, err := http.ParseTime(retryAfter); err == nil {
		now, err := http.ParseTime(header.Get("Date")) // our clock may differ from the server's
		if err != nil {
			now = time.Now()
		}
		return max(0, date.Sub(now))
	}
	if pause := parseSeconds(retryAfter); pause > 0 {
		return pause
	}
	quotas := strings.Join(header.Values("RateLimit"), ",")
	if quotas == "" {
		quotas = "remaining=" + header.Get("RateLimit-Remaining") + ",reset=" + header.Get("RateLimit-Reset")
	}
	return timeUntilReset(quotas)
}

// timeUntilReset returns when the last of the used-up quotas in a RateLimit field is reset. The field is
// like `"api";r=0;t=30, "day";r=9;t=800` or, in its older form, `limit=10, remaining=0, reset=30`.
func timeUntilReset(field string) (longest time.Duration) {
	quotas := []string{field}
	if !strings.Contains(field, "reset=") {
		quotas = strings.Split(field, ",")
	}
	for _, quota := range quotas {
		var reset time.Duration
		var hasRemaining bool
		for _, parameter := range strings.FieldsFunc(quota, func(r rune) bool { return r == ';' || r == ',' }) {
			switch name, value, _ := strings.Cut(strings.TrimSpace(parameter), "="); name {
			case "r", "remaining":
				hasRemaining = value != "" && value != "0"
			case "t", "reset":
				reset = parseSeconds(value)
			}
		}
		if !hasRemaining {
			longest = max(longest, reset)
		}
	}
	return longest
}

// parseSeconds returns 0 for text that is not a whole number.
func parseSeconds(text string) time.Duration {
	seconds, _ := strconv.ParseUint(text, 10, 32) // saturates on overflow
	return time.Duration(seconds) * time.Second
}
