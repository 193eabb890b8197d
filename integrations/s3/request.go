package s3

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/parqvec/parqvec/internal/file/remote"
)

// get is a remote.Getter. It leaves out If-Unmodified-Since, as S3 has ETags.
func (f *FS) get(ctx context.Context, at objectPath, r remote.Request) (*http.Response, error) {
	input := &s3.GetObjectInput{Bucket: &at.bucket, Key: &at.key, Range: &r.Range}
	if r.IfMatch != "" {
		input.IfMatch = &r.IfMatch
	}
	output, err := send(ctx, f, at.bucket, f.client.GetObject, input)
	if refusal, ok := errors.AsType[*remote.Refusal](err); ok && refusal.ContentRange == "" && strings.HasPrefix(r.Range, "bytes=-") {
		refusal.ContentRange = "bytes */0" // S3 does not say so, but only an empty object has no suffix
	}
	if err != nil {
		return nil, err
	}
	response := *middleware.GetRawResponse(output.ResultMetadata).(*smithyhttp.Response).Response
	response.Body = output.Body
	return &response, nil
}

type operation[In, Out any] = func(context.Context, *In, ...func(*s3.Options)) (*Out, error)

// sendWithRetries makes a request whose response is read whole, and retries transient failures.
func sendWithRetries[In, Out any](ctx context.Context, f *FS, bucket string, op operation[In, Out], input *In) (output *Out, err error) {
	err = f.policy.Do(ctx, func(ctx context.Context, _ func()) error {
		output, err = send(ctx, f, bucket, op, input)
		return err
	})
	return output, err
}

// send makes one request, and a second if the answer names another region as the bucket's.
func send[In, Out any](ctx context.Context, f *FS, bucket string, op operation[In, Out], input *In) (*Out, error) {
	var used string
	inRegion := func(o *s3.Options) {
		if region, ok := f.regions.Load(bucket); ok {
			o.Region = region.(string)
		}
		used = o.Region
	}
	output, err := op(ctx, input, inRegion)
	if response := responseOf(err); response != nil {
		if region := response.Header.Get("X-Amz-Bucket-Region"); region != "" && region != used {
			f.regions.Store(bucket, region)
			output, err = op(ctx, input, inRegion)
		}
	}
	return output, translateError(err)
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

var codeSyntax = regexp.MustCompile(`^[A-Za-z]{1,40}$`)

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
		if api, ok := errors.AsType[smithy.APIError](err); ok && codeSyntax.MatchString(api.ErrorCode()) {
			refusal.Code = api.ErrorCode()
		}
		return refusal
	}
}
