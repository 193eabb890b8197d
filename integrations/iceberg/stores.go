package iceberg

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awss3 "github.com/aws/aws-sdk-go-v2/service/s3"
	"golang.org/x/oauth2"

	"github.com/parqvec/parqvec/integrations/azure"
	"github.com/parqvec/parqvec/integrations/gcs"
	"github.com/parqvec/parqvec/integrations/internal/awsconfig"
	"github.com/parqvec/parqvec/integrations/s3"
	"github.com/parqvec/parqvec/scanexec/storage"
)

// This file maps Iceberg's properties to the options of each store.

func connectS3(ctx context.Context, v *vended) (storage.FS, error) {
	const idKey, secretKey = "s3.access-key-id", "s3.secret-access-key"
	settings := v.first
	if settings[idKey] == "" || settings[secretKey] == "" {
		return s3.New(ctx, s3.Options{})
	}
	usual, err := awsconfig.Load(ctx, aws.NewCredentialsCache(aws.CredentialsProviderFunc(func(ctx context.Context) (aws.Credentials, error) {
		next, expiry, err := v.next(ctx, secretKey, "s3.session-token-expires-at-ms")
		return aws.Credentials{
			AccessKeyID: next[idKey], SecretAccessKey: next[secretKey], SessionToken: next["s3.session-token"],
			CanExpire: !expiry.IsZero(), Expires: expiry.Add(-expiryMargin),
		}, err
	})))
	if err != nil {
		return nil, err
	}
	return s3.New(ctx, s3.Options{Client: awss3.NewFromConfig(usual, func(o *awss3.Options) {
		o.Region = cmp.Or(settings["s3.region"], settings["client.region"], o.Region)
		if endpoint := settings["s3.endpoint"]; endpoint != "" {
			o.BaseEndpoint = &endpoint
		}
		o.UsePathStyle = o.BaseEndpoint != nil && !strings.EqualFold(settings["s3.path-style-access"], "false")
	})})
}

const gcsTokenKey = "gcs.oauth2.token"

func connectGCS(ctx context.Context, v *vended) (storage.FS, error) {
	opts := gcs.Options{Endpoint: v.first["gcs.service.host"]}
	switch {
	case v.first[gcsTokenKey] != "":
		opts.TokenSource, opts.QuotaProject = gcsTokens{v}, v.first["gcs.user-project"]
	case strings.EqualFold(v.first["gcs.no-auth"], "true"):
		opts.Anonymous = true
	default:
		opts = gcs.Options{}
	}
	return gcs.New(ctx, opts)
}

type gcsTokens struct{ *vended }

func (g gcsTokens) Token() (*oauth2.Token, error) {
	next, expiry, err := g.next(context.Background(), gcsTokenKey, "gcs.oauth2.token-expires-at")
	return &oauth2.Token{AccessToken: next[gcsTokenKey], Expiry: expiry}, err
}

func connectAzure(ctx context.Context, v *vended) (storage.FS, error) {
	const sasKey, sharedKey = "adls.sas-token", "adls.auth.shared-key.account."
	settings := v.first
	host := cmp.Or(azureHostOf(v.prefix), azureHostOf(v.tablePath), settings["adls.account-name"])
	account, _, _ := strings.Cut(host, ".")
	opts := azure.Options{Account: account}
	// Despite its name, Java takes this property for an endpoint.
	if endpoint := settings[keyForAccount(settings, "adls.connection-string", account)]; strings.HasPrefix(endpoint, "http") {
		opts.Endpoint = endpoint
	}
	switch key := keyForAccount(settings, sasKey, account); {
	case settings[key] != "":
		opts.SAS = func(ctx context.Context) (string, time.Time, error) {
			next, expiry, err := v.next(ctx, key, "adls.sas-token-expires-at-ms"+strings.TrimPrefix(key, sasKey))
			return next[key], expiry, err
		}
	case settings[sharedKey+"key"] != "" && settings[sharedKey+"name"] == account && !strings.Contains(account+settings[sharedKey+"key"], ";"):
		opts.ConnectionString = "AccountName=" + account + ";AccountKey=" + settings[sharedKey+"key"]
	default:
		opts = azure.Options{}
	}
	return azure.New(ctx, opts)
}

// azureHostOf returns the host of a path like abfss://container@host/name, or "".
func azureHostOf(path string) string {
	authority, _, _ := strings.Cut(withoutScheme(path), "/")
	_, host, _ := strings.Cut(authority, "@")
	return strings.ToLower(host)
}

// keyForAccount returns a property's key for one account. Catalogs append the account's host or its name, or nothing.
func keyForAccount(settings properties, property, account string) string {
	for _, key := range slices.Backward(slices.Sorted(maps.Keys(settings))) {
		if strings.HasPrefix(key+".", property+"."+account+".") {
			return key
		}
	}
	return property
}
