package azure

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
)

const scope = "https://storage.azure.com/.default"

// entraToken asks Microsoft Entra ID for a bearer token. A nil credential means Azure's chain, which starts
// anew each time, since its cache would return a refused token again.
func entraToken(ctx context.Context, credential azcore.TokenCredential) (_ string, expiry time.Time, err error) {
	if credential == nil {
		if credential, err = azidentity.NewDefaultAzureCredential(nil); err != nil {
			return "", expiry, identityError(err)
		}
	}
	token, err := credential.GetToken(ctx, policy.TokenRequestOptions{Scopes: []string{scope}})
	if err != nil {
		return "", expiry, identityError(err)
	}
	return token.Token, token.ExpiresOn, nil
}

var entraCode = regexp.MustCompile(`AADSTS\d+`)

// identityError leaves out a server's response, which the library quotes in full.
func identityError(err error) error {
	if failed, ok := errors.AsType[*azidentity.AuthenticationFailedError](err); ok && failed.RawResponse != nil {
		answer := strings.TrimSpace(fmt.Sprint(failed.RawResponse.StatusCode, " ", entraCode.FindString(err.Error())))
		return fmt.Errorf("%w: the request for an Azure token was answered with %s", fs.ErrPermission, answer)
	}
	return fmt.Errorf("no Azure credentials (a public container can be read anonymously): %s", strings.Join(strings.Fields(err.Error()), " "))
}
