package iceberg

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"sync/atomic"
	"time"
)

// A loader asks the catalog for a table again.
type loader func(context.Context) (*loadedTable, error)

// settingsFor returns the properties for the paths that have a prefix, which may be "".
func (t *loadedTable) settingsFor(prefix string) properties {
	if at := slices.IndexFunc(t.Credentials, func(c storageCredential) bool { return c.Prefix == prefix }); at >= 0 {
		return merged(t.Config, t.Credentials[at].Config)
	}
	return t.Config
}

// vended provides the credentials that a catalog hands out for a prefix, and asks for new ones when they expire.
type vended struct {
	first             properties
	prefix, tablePath string
	reload            loader
	// wasAsked is set by the first call of next. A store calls again only if the credentials have expired or were refused.
	wasAsked atomic.Bool
}

// next returns settings that have a value for secretKey, and the time in expiryKey, which is zero if they have none.
func (v *vended) next(ctx context.Context, secretKey, expiryKey string) (properties, time.Time, error) {
	wasAsked := v.wasAsked.Swap(true)
	if expiry := parseExpiry(v.first[expiryKey]); !wasAsked && (expiry.IsZero() || time.Until(expiry) > expiryMargin) {
		return v.first, expiry, nil
	}
	t, err := v.reload(ctx)
	if errors.Is(err, fs.ErrNotExist) { // a scan would take it for a missing data file, and might skip that
		err = errors.New(err.Error())
	}
	if err != nil {
		return nil, time.Time{}, fmt.Errorf("asking the catalog for new storage credentials: %w", err)
	}
	settings := t.settingsFor(v.prefix)
	if settings[secretKey] == "" {
		return nil, time.Time{}, errors.New("the storage credentials have expired, and the catalog hands out no new ones")
	}
	return settings, parseExpiry(settings[expiryKey]), nil
}

// expiryMargin allows for the time that a request takes, and for clocks that differ.
const expiryMargin = time.Minute

func parseExpiry(text string) time.Time {
	millis, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return time.Time{}
	}
	return time.UnixMilli(millis)
}
