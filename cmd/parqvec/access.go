package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/parqvec/parqvec/cmd/parqvec/internal/tool"
)

// accessFlags say how requests to object stores and web servers are authorised.
type accessFlags struct {
	isAnonymous bool
	headers     []string // parsed later, since an error of the flag's parser would print the value
}

func (a *accessFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.isAnonymous, "anonymous", false, "read a public bucket, without credentials")
	cmd.Flags().StringArrayVar(&a.headers, "header", nil, "send the HTTP header `LINE`, or those in @FILE")
	cmd.MarkFlagsMutuallyExclusive("anonymous", "catalog")
}

// accessFlagsOf returns the flags typed so far, for shell completion.
func accessFlagsOf(cmd *cobra.Command) (a accessFlags) {
	a.isAnonymous, _ = cmd.Flags().GetBool("anonymous")
	headers, _ := cmd.Flags().GetStringArray("header")
	// To complete a line, cobra parses it twice.
	for _, header := range headers {
		if !slices.Contains(a.headers, header) {
			a.headers = append(a.headers, header)
		}
	}
	return a
}

func (a *accessFlags) applyTo(in *tool.Input) error {
	if a.isAnonymous {
		in.UseNoCredentials()
	}
	if len(a.headers) == 0 {
		return nil
	}
	if !in.IsOnTheWeb() {
		return errors.New("--header applies only to http and https URLs")
	}
	var err error
	in.Header, err = tool.ParseHeaders(a.headers)
	return err
}
