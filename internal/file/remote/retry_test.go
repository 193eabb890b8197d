package remote_test

import (
	"context"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/parqvec/parqvec/internal/file/remote"
)

func TestRetryAfterLengthensThePause(t *testing.T) {
	const usual, stallTimeout = 200 * time.Millisecond, time.Minute
	for header, want := range map[string]time.Duration{
		"":                              usual,
		"soon":                          usual,
		"-3":                            usual,
		"Fri, 31 Dec 1999 00:00:00 GMT": usual,
		"3":                             3 * time.Second,
		"Sat, 01 Jan 2000 00:00:07 GMT": 7 * time.Second, // a bubble's clock starts on that day
		"99999999999999999999":          stallTimeout,
	} {
		synctest.Test(t, func(t *testing.T) {
			response := &http.Response{StatusCode: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {header}}}
			start := time.Now()
			err := remote.Policy{Attempts: 2, StallTimeout: stallTimeout}.Do(t.Context(), func(context.Context, func()) error {
				return remote.NewRefusal(response)
			})
			if pause := time.Since(start); err == nil || pause != want && (want != usual || pause < usual/2 || pause > usual) {
				t.Errorf("%q: paused for %v and gave %v, want %v", header, pause, err, want)
			}
		})
	}
}
