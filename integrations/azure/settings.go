package azure

import (
	"cmp"
	"errors"
	"os"
	"regexp"
	"strings"

	"github.com/parqvec/parqvec/integrations/internal/objectstore"
)

// settings describe one storage account. If they have neither its name nor its endpoint, their key or SAS token is for any.
type settings struct {
	account, key, sas string
	protocol, suffix  string
	endpoint          string
	endpointHost      string // "" unless the user gave the endpoint
}

func (s *settings) host() string {
	if _, blobHost, isAzure := parseHost(s.endpointHost, s.suffix); isAzure {
		return blobHost
	}
	return s.account + ".blob." + s.suffix
}

func loadSettings(opts *Options) (s settings, err error) {
	if opts.ConnectionString != "" || opts.Account != "" || opts.Endpoint != "" || opts.SAS != nil {
		s, err = parseConnectionString(opts.ConnectionString)
		s.account, s.endpoint = cmp.Or(opts.Account, s.account), cmp.Or(opts.Endpoint, s.endpoint)
	} else {
		s, err = readEnvironment()
		if opts.Credential != nil {
			s.key, s.sas = "", ""
		}
	}
	if err != nil {
		return s, err
	}
	return s.completed()
}

// readEnvironment knows the variables of Azure's own tools, and those of delta-rs and fsspec.
func readEnvironment() (settings, error) {
	get := func(names ...string) (value string) {
		for _, name := range names {
			value = cmp.Or(value, strings.TrimSpace(os.Getenv("AZURE_STORAGE_"+name)))
		}
		return value
	}
	if text := get("CONNECTION_STRING"); text != "" {
		return parseConnectionString(text)
	}
	return settings{
		account: get("ACCOUNT", "ACCOUNT_NAME"), endpoint: get("SERVICE_ENDPOINT", "ENDPOINT"),
		key: get("KEY", "ACCOUNT_KEY", "ACCESS_KEY"), sas: get("SAS_TOKEN", "SAS_KEY"),
	}, nil
}

// azurite is what UseDevelopmentStorage=true stands for. The key is public, and the same for every emulator.
var azurite = settings{
	account:  "devstoreaccount1",
	key:      "Eby8vdM02xNOcqFlqUwJPLlmEtlCDXJ1OUzFT50uSRZ6IFsuFq2UVErCz4I6tq/K1SZFPTOtr/KBHBeksoGMGw==",
	endpoint: "http://127.0.0.1:10000/devstoreaccount1",
}

func parseConnectionString(text string) (settings, error) {
	fields := map[string]string{}
	for field := range strings.SplitSeq(text, ";") {
		name, value, isPair := strings.Cut(strings.TrimSpace(field), "=")
		if !isPair && name != "" {
			return settings{}, errors.New("a connection string is like AccountName=NAME;AccountKey=KEY")
		}
		fields[strings.ToLower(name)] = value
	}
	if strings.EqualFold(fields["usedevelopmentstorage"], "true") {
		return azurite, nil
	}
	s := settings{
		account: fields["accountname"], key: fields["accountkey"], sas: fields["sharedaccesssignature"],
		protocol: fields["defaultendpointsprotocol"], suffix: fields["endpointsuffix"], endpoint: fields["blobendpoint"],
	}
	if text != "" && s.account == "" && s.endpoint == "" {
		return settings{}, errors.New("a connection string needs an AccountName or a BlobEndpoint")
	}
	return s, nil
}

var accountSyntax = regexp.MustCompile(`^[a-z0-9-]{0,63}$`)

// completed derives the endpoint from the account, or the account from the endpoint.
func (s settings) completed() (settings, error) {
	s.account, s.suffix = strings.ToLower(s.account), strings.ToLower(cmp.Or(s.suffix, publicSuffix))
	if !accountSyntax.MatchString(s.account) {
		return s, errors.New("an account's name has only letters and digits")
	}
	if s.endpoint == "" && s.account == "" {
		return s, nil
	}
	u, err := objectstore.ParseEndpoint(cmp.Or(s.endpoint, cmp.Or(s.protocol, "https")+"://"+s.host()))
	if err != nil {
		return s, err
	}
	if s.endpoint != "" {
		s.endpointHost = strings.ToLower(u.Hostname())
	}
	if account, blobHost, isAzure := parseHost(strings.ToLower(u.Host), s.suffix); isAzure {
		s.account, u.Host = cmp.Or(s.account, account), blobHost
	} else {
		s.account = cmp.Or(s.account, strings.TrimPrefix(u.Path, "/")) // as in an emulator's URL
	}
	s.endpoint = u.String()
	return s, nil
}
