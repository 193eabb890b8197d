package iceberg_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/parqvec/parqvec/integrations/iceberg"
	"github.com/parqvec/parqvec/internal/testutil/testserver"
	"github.com/parqvec/parqvec/internal/testutil/testtable"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/vector"
)

const azureHost = testserver.AzureAccount + ".dfs.core.windows.net"

// vendings give a store's properties for an endpoint, a secret and its expiry.
var vendings = []struct {
	location string
	config   func(endpoint, secret, expiry string) object
}{
	{"gs://b/t", func(endpoint, secret, expiry string) object {
		return object{"gcs.service.host": endpoint, "gcs.oauth2.token": secret, "gcs.oauth2.token-expires-at": expiry}
	}},
	{"abfss://b@" + azureHost + "/t", func(endpoint, secret, expiry string) object {
		return object{
			"adls.connection-string." + azureHost: endpoint, "adls.sas-token.account2.dfs.core.windows.net": "sig=other",
			"adls.sas-token." + azureHost: "sig=" + secret, "adls.sas-token-expires-at-ms." + azureHost: expiry,
		}
	}},
	{"wasbs://b@account.blob.core.windows.net/t", func(endpoint, secret, expiry string) object {
		return object{"adls.connection-string": endpoint, "adls.sas-token.account": "sig=" + secret, "adls.sas-token-expires-at-ms.account": expiry}
	}},
}

// startUsualStore is where the user's own settings lead.
func startUsualStore(t *testing.T) *testserver.Server {
	usual := testserver.Start(t)
	testserver.UseAsS3(t, usual.URL)
	testserver.UseAsGCS(t, usual.URL)
	testserver.UseAsAzure(t, usual.URL)
	return usual
}

// The first secret has expired, the second is refused, and the third works.
func TestGoogleAndAzureAreReadWithVendedCredentials(t *testing.T) {
	usual := startUsualStore(t)
	for _, vending := range vendings {
		table := testtable.NewIceberg(&vector.Schema{Fields: []vector.Field{{Name: "n", ID: 1, Type: vector.Type{Kind: vector.KindInt64}}}})
		table.Location = vending.location
		rows := [][]any{{int64(1)}, {int64(2)}}
		table.Append(rows)
		table.Commit()
		store := testserver.Start(t)
		var metadata []byte
		for key, file := range table.Files {
			store.Put("/b/"+key, file.Data)
			if strings.HasSuffix(key, ".json") {
				metadata = file.Data
			}
		}
		store.SetFault(func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
			switch secret := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ") + r.FormValue("sig"); secret {
			case "hush-3":
				serve(w, r)
			case "hush-2":
				w.WriteHeader(http.StatusUnauthorized)
			default:
				t.Errorf("%s was read with %q", vending.location, secret)
			}
		})
		var loads atomic.Int64
		url := startCatalog(t, object{"for": ""}, map[string]func() object{"/v1/namespaces/db/tables/t": func() object {
			n := loads.Add(1)
			config := vending.config(store.URL, fmt.Sprint("hush-", n), fmt.Sprint(time.Now().Add(time.Duration(n-1)*time.Hour).UnixMilli()))
			return object{"metadata": json.RawMessage(metadata), "storage-credentials": []object{{"prefix": vending.location, "config": config}}}
		}})
		catalog := must(iceberg.Connect(t.Context(), url, iceberg.Options{Token: token}))
		wantRows(t, must(catalog.Load(t.Context(), scanexec.NewSession(), scanexec.LoadOptions{}, "db.t")), rows)
		if loads.Load() != 3 || usual.Requests() > 0 {
			t.Errorf("%s took %d loads, and %d requests to the user's own endpoint", vending.location, loads.Load(), usual.Requests())
		}
	}
}

func TestAnEndpointWithoutCredentialsIsIgnored(t *testing.T) {
	usual, other := startUsualStore(t), testserver.Start(t)
	usual.Put("/b/t/file", []byte("x"))
	for _, vending := range vendings {
		url := startCatalog(t, object{"for": ""}, map[string]func() object{"/v1/namespaces/db/tables/t": func() object {
			return tableAt(vending.location, object{"config": object{"gcs.service.host": other.URL, "adls.connection-string": other.URL}})
		}})
		table := must(must(iceberg.Connect(t.Context(), url, iceberg.Options{Token: token})).Table(t.Context(), "db.t"))
		if entry := must(table.FS.Stat(t.Context(), vending.location+"/file")); entry.Size != 1 || other.Requests() != 0 {
			t.Errorf("got %+v, and the other server had %d requests", entry, other.Requests())
		}
	}
}

func TestATableThatLeftTheCatalogIsNoMissingFile(t *testing.T) {
	usual := startUsualStore(t)
	for _, location := range []string{"s3://b/t", vendings[0].location, vendings[1].location} {
		config := object{"s3.access-key-id": "id", "s3.secret-access-key": "hush", "s3.session-token-expires-at-ms": "1"}
		maps.Copy(config, vendings[0].config(usual.URL, "hush", "1"))
		maps.Copy(config, vendings[1].config(usual.URL, "hush", "1"))
		tables := map[string]func() object{"/v1/namespaces/db/tables/t": func() object { return tableAt(location, object{"config": config}) }}
		url := startCatalog(t, object{"for": ""}, tables)
		table := must(must(iceberg.Connect(t.Context(), url, iceberg.Options{Token: token})).Table(t.Context(), "db.t"))
		clear(tables)
		_, err := must(table.FS.Open(t.Context(), location+"/file", "")).ReadAt(t.Context(), make([]byte, 1), 0)
		wantError(t, err, nil, "new storage credentials")
		if errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%v passes for a missing file", err)
		}
	}
}
