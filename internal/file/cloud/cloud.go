// Package cloud tells the object stores apart by their URLs. It is separate from package remote so that it needs no net/http.
package cloud

import "strings"

// A Store is a kind of object storage, named by one of its URL schemes.
type Store string

// The stores that have a package in integrations.
const (
	S3    Store = "s3"
	GCS   Store = "gs"
	Azure Store = "abfss"
)

// storeByScheme has the names that Hadoop, fsspec and the vendors' tools use.
var storeByScheme = map[string]Store{
	"s3": S3, "s3a": S3, "s3n": S3,
	"gs": GCS, "gcs": GCS,
	"az": Azure, "abfs": Azure, "abfss": Azure, "wasb": Azure, "wasbs": Azure,
}

// StoreOfScheme returns "" for a scheme that is no object store's.
func StoreOfScheme(scheme string) Store { return storeByScheme[strings.ToLower(scheme)] }

// StoreOf returns "" for a path that is no object store's URL.
func StoreOf(path string) Store {
	if scheme, _, isURL := strings.Cut(path, "://"); isURL {
		return StoreOfScheme(scheme)
	}
	return ""
}
