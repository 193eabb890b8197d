package tool

import (
	"context"
	"sync"

	"github.com/parqvec/parqvec/integrations/azure"
	"github.com/parqvec/parqvec/integrations/gcs"
	"github.com/parqvec/parqvec/integrations/s3"
	"github.com/parqvec/parqvec/internal/file/cloud"
	"github.com/parqvec/parqvec/scanexec/storage"
)

// stores connect to each object store when they are first called.
type stores map[cloud.Store]func() (storage.FS, error)

func newStores(isAnonymous bool) stores {
	return stores{
		cloud.S3:    connectOnce(s3.New, s3.Options{Anonymous: isAnonymous}),
		cloud.GCS:   connectOnce(gcs.New, gcs.Options{Anonymous: isAnonymous}),
		cloud.Azure: connectOnce(azure.New, azure.Options{Anonymous: isAnonymous}),
	}
}

func connectOnce[Options any, FS storage.FS](connect func(context.Context, Options) (FS, error), opts Options) func() (storage.FS, error) {
	return sync.OnceValues(func() (storage.FS, error) { return connect(context.Background(), opts) })
}
