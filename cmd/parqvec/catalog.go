package main

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/parqvec/parqvec/cmd/parqvec/internal/tool"
	"github.com/parqvec/parqvec/integrations/iceberg"
)

// catalogFlags name an Iceberg REST catalog. Its secrets come from the environment, since others can see a command line.
type catalogFlags struct{ url, warehouse string }

func (c *catalogFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().StringVar(&c.url, "catalog", "", "PATH is a table of the Iceberg catalog at `URL`")
	cmd.Flags().StringVar(&c.warehouse, "warehouse", "", "the catalog's warehouse `NAME`")
	complete(cmd, "catalog", cobra.NoFileCompletions)
	complete(cmd, "warehouse", cobra.NoFileCompletions)
}

// catalogFlagsOf returns the flags typed so far, for shell completion.
func catalogFlagsOf(cmd *cobra.Command) catalogFlags {
	return catalogFlags{cmd.Flag("catalog").Value.String(), cmd.Flag("warehouse").Value.String()}
}

func (c *catalogFlags) check(paths []string) error {
	switch {
	case c.url == "" && c.warehouse != "":
		return errors.New("--warehouse needs --catalog")
	case c.url != "" && len(paths) != 1:
		return errors.New("--catalog takes one table's name, such as sales.orders")
	default:
		return nil
	}
}

// resolve replaces a table's name by its path and storage, if there is a catalog.
func (c *catalogFlags) resolve(ctx context.Context, in *tool.Input) error {
	if c.url == "" {
		return nil
	}
	opts := iceberg.Options{
		Warehouse: c.warehouse, Token: os.Getenv("PARQVEC_CATALOG_TOKEN"),
		TokenURL: os.Getenv("PARQVEC_CATALOG_TOKEN_URL"), Scope: os.Getenv("PARQVEC_CATALOG_SCOPE"),
	}
	if credential := strings.TrimSpace(os.Getenv("PARQVEC_CATALOG_CREDENTIAL")); credential != "" {
		var isPair bool
		if opts.ClientID, opts.ClientSecret, isPair = strings.Cut(credential, ":"); !isPair {
			return errors.New("PARQVEC_CATALOG_CREDENTIAL must be like CLIENT_ID:SECRET")
		}
	}
	catalog, err := iceberg.Connect(ctx, c.url, opts)
	if err != nil {
		return err
	}
	table, err := catalog.Table(ctx, in.Paths[0])
	in.Paths, in.FS = []string{table.Path}, table.FS
	return err
}
