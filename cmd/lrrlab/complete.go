package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// completeRecipe offers recipes, then their flags and the values of those.
func completeRecipe(cmd *cobra.Command, args []string, word string) ([]cobra.Completion, cobra.ShellCompDirective) {
	// The last word may be a flag that still lacks its value.
	in, err := openInvocation(cmd, slices.Concat(args, []string{""}))
	if err != nil {
		return nil, cobra.ShellCompDirectiveDefault
	}
	var completions []string
	switch {
	case in.name == "":
		completions = in.host.Registry.Recipes.Names()
	case strings.HasPrefix(word, "-"):
		for _, spec := range in.options() {
			completions = append(completions, cobra.CompletionWithDesc("--"+spec.Name, spec.Help))
		}
	default:
		spec, _ := in.options().Find(strings.TrimPrefix(args[len(args)-1], "--"))
		completions = in.choices(spec)
	}
	completions = slices.DeleteFunc(completions, func(completion string) bool { return !strings.HasPrefix(completion, word) })
	if len(completions) == 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	return completions, cobra.ShellCompDirectiveNoFileComp
}
