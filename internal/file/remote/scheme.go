package remote

import "github.com/parqvec/parqvec/internal/file/cloud"

// IsS3 reports whether a path is a URL of S3.
func IsS3(path string) bool { return cloud.StoreOf(path) == cloud.S3 }
