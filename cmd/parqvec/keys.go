package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/parqvec/parqvec/cmd/parqvec/internal/tool"
	"github.com/parqvec/parqvec/reader"
)

// keyFlags are the flags for encrypted files.
type keyFlags struct{ path, aadPrefix string }

func (k *keyFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().StringVar(&k.path, "keys", "", "decrypt with the keys in the JSON `FILE`")
	cmd.Flags().StringVar(&k.aadPrefix, "aad-prefix", "", "give encrypted files the AAD prefix `TEXT`")
	complete(cmd, "aad-prefix", cobra.NoFileCompletions)
}

// around reads the keys and calls use. They are not read by the flag's parser,
// whose errors would print the flag's value, which may be a key.
func (k *keyFlags) around(use func(reader.Decryption) error) error {
	decryption := reader.Decryption{AADPrefix: []byte(k.aadPrefix)}
	if k.path != "" {
		keys, err := tool.ReadKeys(k.path)
		if err != nil {
			return err
		}
		decryption.Key = keys.Find
	}
	err := use(decryption)
	if k.path == "" && errors.Is(err, reader.ErrKey) {
		return fmt.Errorf("%w: see --keys", err)
	}
	return err
}
