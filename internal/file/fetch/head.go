package fetch

import (
	"context"

	"github.com/parqvec/parqvec/internal/base/errs"
)

// CheckHead reads the magic at the start of a file, which opening it does not.
func CheckHead(ctx context.Context, source Source, footerEncrypted bool) error {
	want := magic
	if footerEncrypted {
		want = encryptedMagic
	}
	head := make([]byte, HeadSize)
	if err := ReadFull(ctx, source, head, 0); err != nil {
		return err
	}
	if string(head) != want {
		return errs.Corrupt("the file starts with %q, not %q", head, want)
	}
	return nil
}
