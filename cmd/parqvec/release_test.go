package main

import (
	"fmt"
	"io"
	"testing"

	"github.com/spf13/pflag"

	"github.com/parqvec/parqvec/internal/testutil/release"
)

func TestCommandsAndFlags(t *testing.T) {
	var features []string
	for _, cmd := range rootCommand(&output{w: io.Discard}, io.Discard).Commands() {
		features = append(features, cmd.Name())
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			value := " VALUE"
			if flag.NoOptDefVal != "" {
				value = ""
			}
			features = append(features, fmt.Sprintf("%s --%s%s", cmd.Name(), flag.Name, value))
			if flag.Shorthand != "" {
				features = append(features, fmt.Sprintf("%s -%s%s", cmd.Name(), flag.Shorthand, value))
			}
			if complete, ok := cmd.GetFlagCompletionFunc(flag.Name); ok {
				choices, _ := complete(cmd, nil, "")
				for _, choice := range choices {
					features = append(features, fmt.Sprintf("%s --%s %s", cmd.Name(), flag.Name, choice))
				}
			}
		})
	}
	release.Keep(t, "../../api/tool.txt", features)
}
