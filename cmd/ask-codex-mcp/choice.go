package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// choiceFlag adds a flag that takes one of values, and completes them.
func choiceFlag[T ~string](cmd *cobra.Command, target *T, name, usage string, values []T) {
	names := make([]string, len(values))
	for i, value := range values {
		names[i] = string(value)
	}
	list := strings.Join(names, ", ")
	cmd.Flags().Func(name, usage+": "+list, func(value string) error {
		if !slices.Contains(names, value) {
			return fmt.Errorf("use one of %s", list)
		}
		*target = T(value)
		return nil
	})
	// This fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp))
}
