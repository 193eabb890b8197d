// Package awsconfig loads AWS's usual settings for the integrations that read S3.
package awsconfig

import (
	"context"
	"net/http"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/smithy-go/logging"

	"github.com/parqvec/parqvec/internal/file/remote"
)

// Load reads the environment and the shared files. Nil credentials mean the SDK's whole chain.
func Load(ctx context.Context, credentials aws.CredentialsProvider) (aws.Config, error) {
	sender := awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) { t.MaxIdleConnsPerHost = remote.ParallelReads })
	return config.LoadDefaultConfig(ctx, config.WithHTTPClient(sender), config.WithDefaultRegion("us-east-1"),
		config.WithLogger(logging.Nop{}), config.WithCredentialsProvider(credentials))
}
