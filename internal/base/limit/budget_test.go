package limit

import (
	"errors"
	"testing"

	"github.com/parqvec/parqvec/internal/base/errs"
)

func TestThreadsShareOnlyALimitThatIsSet(t *testing.T) {
	for _, limits := range []Limits{{}, {ScanBytes: 100}} {
		var first, second Claim
		budget, size := limits.NewBudget(2), limits.Of(ScanBytes)
		other := budget.ForThread()
		if err := first.Raise(budget, size); err != nil {
			t.Fatal(err)
		}
		if err := second.Raise(other, 1); errors.Is(err, errs.ErrLimit) != (limits.ScanBytes != 0) {
			t.Errorf("%+v: a byte for the second thread gave %v", limits, err)
		}
		first.Drop()
		if err := second.Raise(other, size); err != nil {
			t.Errorf("%+v: a dropped or refused claim is still held: %v", limits, err)
		}
		if err := second.Raise(other, size+1); !errors.Is(err, errs.ErrLimit) {
			t.Errorf("%+v: got %v, want ErrLimit", limits, err)
		}
	}
}
