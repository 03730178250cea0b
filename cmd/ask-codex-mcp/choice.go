package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// choiceFlag adds a flag that takes one of values, and completes them.
func choiceFlag[T ~string](cmd *cobra.Command, target *T, name, usage string, values []T) {
	list := strings.Join(asStrings(values), ", ")
	cmd.Flags().Func(name, usage+": "+list, func(value string) error {
		if !slices.Contains(values, T(value)) {
			return fmt.Errorf("use one of %s", list)
		}
		*target = T(value)
		return nil
	})
	completeFlag(cmd, name, values)
}

// completeFlag has the shell suggest values for a flag of cmd.
func completeFlag[T ~string](cmd *cobra.Command, name string, values []T) {
	completions := cobra.FixedCompletions(asStrings(values), cobra.ShellCompDirectiveNoFileComp)
	_ = cmd.RegisterFlagCompletionFunc(name, completions) // This fails only for a flag that does not exist.
}

func asStrings[T ~string](values []T) []string {
	names := make([]string, len(values))
	for i, value := range values {
		names[i] = string(value)
	}
	return names
}
