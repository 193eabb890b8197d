package s3

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/parqvec/parqvec/internal/file/remote"
)

type operation[In, Out any] = func(context.Context, *In, ...func(*s3.Options)) (*Out, error)

// send makes one request. It repeats it at most once for each cause of refusal that it can
// remove: the wrong region, expired credentials and a skewed clock.
func send[In, Out any](ctx context.Context, f *FS, bucket string, op operation[In, Out], input *In) (*Out, error) {
	var isRelocated, isRenewed, isCorrected bool
	for {
		var usedRegion string
		provider, renewals := f.credentials.current()
		output, err := op(ctx, input, func(o *s3.Options) {
			if region, ok := f.regions.Load(bucket); ok {
				o.Region = region.(string)
			}
			usedRegion, o.Credentials = o.Region, provider
		})
		response := responseOf(err)
		err = translateError(err)
		refusal, ok := errors.AsType[*remote.Refusal](err)
		if !ok || response == nil {
			return output, err
		}
		switch region := response.Header.Get("X-Amz-Bucket-Region"); {
		case !isRelocated && region != "" && region != usedRegion:
			f.regions.Store(bucket, region)
			isRelocated = true
		case response.Request == nil: // a user's HTTP client may leave it out
			return output, err
		case !isCorrected && isSkewed(response):
			isCorrected = true // the SDK has noted the response's Date, and signs by it from now on
		case !isRenewed && provider != nil && mayHaveExpired(refusal, response.Request):
			f.credentials.renew(ctx, renewals)
			isRenewed = true
		default:
			return output, err
		}
	}
}

// responseOf returns the answer of S3 itself behind an error, and not that of a service for credentials.
func responseOf(err error) *http.Response {
	outer, ok := errors.AsType[*smithy.OperationError](err)
	if !ok || errors.As(outer.Err, new(*smithy.OperationError)) {
		return nil
	}
	if answer, ok := errors.AsType[*smithyhttp.ResponseError](err); ok && answer.Response != nil && answer.Response.StatusCode != 0 {
		return answer.Response.Response
	}
	return nil
}

// translateError turns an error of the SDK into one that names the cause, and tells whether to retry.
func translateError(err error) error {
	outer, ok := errors.AsType[*smithy.OperationError](err)
	if !ok {
		return err
	}
	switch response := responseOf(err); {
	case errors.As(err, new(*processcreds.ProviderError)): // whose text can hold all that the program printed
		return errors.New("no AWS credentials: the profile's credential_process failed, or printed none")
	case errors.As(outer.Err, new(*smithy.OperationError)):
		return fmt.Errorf("no AWS credentials: %w", outer.Err)
	case response == nil && errors.As(err, new(*smithyhttp.RequestSendError)):
		return remote.Unanswered(err)
	case response == nil:
		return outer.Err
	case response.StatusCode < http.StatusMultipleChoices:
		return remote.Transient(errors.New("the response was cut, or is not S3's"))
	default:
		refusal := remote.NewRefusal(response)
		if api, ok := errors.AsType[smithy.APIError](err); ok {
			refusal.SetCode(api.ErrorCode())
		}
		return refusal
	}
}
