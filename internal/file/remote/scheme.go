package remote

import "strings"

// IsS3 reports whether a path is a URL of S3. It also takes s3a, which is Hadoop's name for the same.
func IsS3(path string) bool {
	scheme, _, isURL := strings.Cut(path, "://")
	return isURL && (strings.EqualFold(scheme, "s3") || strings.EqualFold(scheme, "s3a"))
}
