package azure

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/parqvec/parqvec/internal/file/cloud"
)

type blobPath struct {
	container, key string
	host           string // in lower case, or "" if the path names no account
}

var authoritySyntax = regexp.MustCompile(`^([\w$-]+)(?:@([A-Za-z0-9.-]+))?$`)

// parsePath does not quote a path that it refuses, which may hold a secret.
func parsePath(path string) (blobPath, error) {
	_, rest, _ := strings.Cut(path, "://")
	authority, key, _ := strings.Cut(rest, "/")
	match := authoritySyntax.FindStringSubmatch(authority)
	if cloud.StoreOf(path) != cloud.Azure || match == nil {
		return blobPath{}, errors.New("an Azure path is like az://container/name or abfss://container@account.dfs.core.windows.net/name, " +
			"with no credentials, port or query")
	}
	return blobPath{match[1], key, strings.ToLower(match[2])}, nil
}

const publicSuffix = "core.windows.net"

// azureSuffixes are those of the public cloud, its DNS zone endpoints, the US government's and China's clouds, and OneLake.
var azureSuffixes = []string{publicSuffix, "storage.azure.net", "core.usgovcloudapi.net", "core.chinacloudapi.cn", "fabric.microsoft.com"}

var hostSyntax = regexp.MustCompile(`^([a-z0-9-]+)((?:\.z\d+|\.privatelink)?)\.(?:blob|dfs)\.(.+)$`)

// parseHost reports whether a host is an account's, in one of Azure's domains or in the one that the user has set.
// The blob service has the files of a data lake too.
func parseHost(host, usersSuffix string) (account, blobHost string, isAzure bool) {
	match := hostSyntax.FindStringSubmatch(host)
	if match == nil || match[3] != usersSuffix && !slices.Contains(azureSuffixes, match[3]) {
		return "", "", false
	}
	return strings.TrimSuffix(match[1], "-secondary"), match[1] + match[2] + ".blob." + match[3], true
}
