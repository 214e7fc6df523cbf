package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lrrlab/lrrlab/pipeline"
	"github.com/lrrlab/lrrlab/plugins/bind"
)

func applyCommand() *cobra.Command {
	cmd := takesRecipe(&cobra.Command{
		Use:   "apply <model> <input>",
		Short: "Judge new samples with a saved model",
		Example: "  lrrlab run faces photos --save-model --out fit\n  lrrlab apply fit/model.json new-photos\n" +
			"  ls new/*.png | lrrlab apply fit -\n  lrrlab apply fit camera --watch",
	}, asApplyRecipe, func(in *invocation, request pipeline.Request) error {
		if watch, _ := in.cmd.Flags().GetBool("watch"); watch || request.Input == bind.Stdin {
			return in.follow(request)
		}
		return in.run(request)
	})
	cmd.Flags().Bool("watch", false, "answer each file that is or arrives in the folder with a line of JSON, until stopped")
	cmd.ValidArgsFunction = nil
	return cmd
}

// asApplyRecipe rewrites "<model> ..." as "apply --model <model> ...".
func asApplyRecipe(args []string) []string {
	if len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		return slices.Concat([]string{"apply", "--model"}, args)
	}
	return slices.Concat([]string{"apply"}, args)
}
