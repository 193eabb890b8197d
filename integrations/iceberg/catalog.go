// Package iceberg loads Apache Iceberg tables by name from a REST catalog. A table's folder or
// metadata file needs no catalog: [scanexec.Session.Load] reads those by itself.
//
// A table that is missing gives [io/fs.ErrNotExist], and refused credentials give [io/fs.ErrPermission].
package iceberg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/expr/colpath"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/scanexec/storage"
)

// Options say how a catalog is reached. The zero value sends no credentials.
type Options struct {
	// Warehouse chooses among the warehouses of a server that has several.
	Warehouse string

	// Token is a bearer token. It is sent to the catalog alone.
	Token string

	// ClientID and ClientSecret are OAuth client credentials, in place of a Token. They are sent to TokenURL alone.
	ClientID, ClientSecret string
	// TokenURL is where they are exchanged for a token. "" means the catalog's v1/oauth/tokens.
	TokenURL string
	// Scope is the scope of that token. "" means catalog.
	Scope string

	// Client sends the requests to the catalog. Nil means http.DefaultClient.
	Client *http.Client

	// FS holds the tables' files. Nil means the local disk, S3, Google Cloud Storage or Azure, as a table's location
	// says. A store is read with the credentials that the catalog hands out, or else with its vendor's usual settings.
	FS storage.FS

	_ [0]func() // not comparable, so that it can gain any field
}

// A Catalog is a connection to one warehouse. Goroutines may share it.
type Catalog struct {
	client     *client
	base       *url.URL
	properties properties
	fs         storage.FS // may be nil
}

type properties = map[string]string

// Connect reads the settings of the catalog at an http or https URL, which ends before /v1.
func Connect(ctx context.Context, catalogURL string, opts Options) (*Catalog, error) {
	base, err := parseURL(catalogURL)
	if err != nil {
		return nil, fmt.Errorf("the catalog's URL %w", err)
	}
	c := &Catalog{base: base, fs: opts.FS}
	if c.client, err = newClient(base, &opts); err != nil {
		return nil, err
	}
	request := base.JoinPath("v1", "config")
	if opts.Warehouse != "" {
		request.RawQuery = url.Values{"warehouse": {opts.Warehouse}}.Encode()
	}
	var config struct {
		Defaults  properties `json:"defaults"`
		Overrides properties `json:"overrides"`
	}
	if err := c.client.get(ctx, request, &config); err != nil {
		return nil, fmt.Errorf("the catalog %s: %w", base, err)
	}
	c.properties = merged(config.Defaults, config.Overrides)
	// A catalog may move its own path, but not send the token elsewhere.
	if moved, err := parseURL(config.Overrides["uri"]); err == nil && isSameOrigin(moved, base) {
		c.base = moved
	}
	return c, nil
}

// Load returns a table's rows. opts is as for [scanexec.Session.Load], but its FS is not used.
func (c *Catalog) Load(ctx context.Context, session *scanexec.Session, opts scanexec.LoadOptions, name string) (*scanexec.Frame, error) {
	table, err := c.Table(ctx, name)
	if err != nil {
		return nil, err
	}
	opts.FS = table.FS
	return session.Load(ctx, opts, table.Path)
}

// A Table is the state of a table at the time when the catalog was asked. Sessions and splits read it as the path Path of FS.
type Table struct {
	Path string
	FS   storage.FS
}

// Table asks for a table by a name such as sales.eu.orders. A part that has a dot goes in backquotes.
func (c *Catalog) Table(ctx context.Context, name string) (Table, error) {
	table, err := c.table(ctx, name)
	if err != nil {
		return Table{}, fmt.Errorf("the table %s of the catalog %s: %w", name, c.base, err)
	}
	return table, nil
}

func (c *Catalog) table(ctx context.Context, name string) (Table, error) {
	request, err := c.tableURL(name)
	if err != nil {
		return Table{}, err
	}
	load := func(ctx context.Context) (*loadedTable, error) { return c.load(ctx, request) }
	loaded, err := load(ctx)
	if err != nil {
		return Table{}, err
	}
	path, err := loaded.metadataPath()
	if err != nil {
		return Table{}, err
	}
	files := c.fs
	if files == nil {
		if files, err = storageOf(ctx, path, loaded, load); err != nil {
			return Table{}, err
		}
	}
	return Table{path, withFile(files, path, loaded.Metadata)}, nil
}

func (c *Catalog) tableURL(name string) (*url.URL, error) {
	parts, err := colpath.Parse(name)
	if err != nil || len(parts) < 2 || slices.ContainsFunc(parts, func(part string) bool { return strings.Trim(part, ".") == "" }) {
		return nil, errors.New("a table's name is like namespace.table, with backquotes around a part that has a dot")
	}
	for i := range parts {
		parts[i] = strings.ReplaceAll(url.QueryEscape(parts[i]), "+", "%20") // Java's servers take a plus for a space
	}
	last := len(parts) - 1
	namespace := strings.Join(parts[:last], cmp.Or(c.properties["namespace-separator"], "%1F"))
	return c.base.JoinPath("v1", c.properties["prefix"], "namespaces", namespace, "tables", parts[last]), nil
}

// A loadedTable is the catalog's answer for one table.
type loadedTable struct {
	MetadataLocation string              `json:"metadata-location"`
	Metadata         jsontext.Value      `json:"metadata"`
	Config           properties          `json:"config"` // with those of the catalog added
	Credentials      []storageCredential `json:"storage-credentials"`
}

type storageCredential struct {
	Prefix string     `json:"prefix"`
	Config properties `json:"config"`
}

func (c *Catalog) load(ctx context.Context, request *url.URL) (*loadedTable, error) {
	t := new(loadedTable)
	if err := c.client.get(ctx, request, t); err != nil {
		return nil, err
	}
	t.Config = merged(c.properties, t.Config)
	if strings.EqualFold(t.Config["scan-planning-mode"], "server") {
		return nil, errs.Unsupported("it has scan-planning-mode=server, and only planning by the client is supported")
	}
	return t, nil
}

func merged(defaults, overrides properties) properties {
	all := properties{}
	maps.Copy(all, defaults)
	maps.Copy(all, overrides)
	return all
}
