package objectstore_test

import (
	"context"
	"errors"
	"io/fs"
	"testing"
	"testing/synctest"
	"time"

	"github.com/parqvec/parqvec/integrations/internal/objectstore"
)

func TestATokenIsFetchedOnlyWhenItIsNeeded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var fetches int
		var failure error
		cache := objectstore.TokenCache[int]{Fetch: func(context.Context) (int, time.Time, error) {
			time.Sleep(15 * time.Second)
			fetches++
			return fetches, time.Now().Add(time.Hour), failure
		}}
		want := func(want int) (discard func()) {
			t.Helper()
			got, discard, err := cache.Get(t.Context())
			if got != want || err != nil {
				t.Errorf("got the token %d and %v, want %d", got, err, want)
			}
			return discard
		}
		impatient, cancel := context.WithTimeout(t.Context(), 10*time.Second)
		defer cancel()
		_, _, err := cache.Get(impatient)
		wantError(t, err, context.DeadlineExceeded)
		want(1) // the same fetch
		time.Sleep(58 * time.Minute)
		want(1)
		time.Sleep(90 * time.Second)
		discard := want(2)
		discard()
		want(3)
		discard() // by another request that the old token failed
		want(3)()

		failure = fs.ErrNotExist
		if _, _, err := cache.Get(t.Context()); err == nil || errors.Is(err, fs.ErrNotExist) {
			t.Errorf("a missing source of tokens gave %v", err)
		}
		failure = nil
		want(5)
	})
}
