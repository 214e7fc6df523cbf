package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/lrrlab/lrrlab/config"
	"github.com/lrrlab/lrrlab/param"
	"github.com/lrrlab/lrrlab/pipeline"
	"github.com/lrrlab/lrrlab/plugins/bind"
)

func sweepCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sweep <recipe | script.lua> [input]",
		Short: "Run a recipe over a grid of parameters, loading its input once",
		Example: "  lrrlab sweep faces photos --lambda 0.1,0.3,1\n" +
			"  lrrlab sweep cluster photos --method lrr,ssc --seed 1,2,3\n" +
			"  lrrlab sweep cluster photos --method ssc --grid ssc.alpha=5,20,80\n" +
			"  lrrlab sweep cluster --grid input=a.csv,b.csv",
	}
	named := cmd.Flags().StringArray("grid", nil, "`name=a,b,c`: values to try for a parameter, or for an option such as ssc.alpha")
	config.AddText(cmd.Flags(), "plot-metric", "the `metric` to plot; by default accuracy, AUC or the first to vary")
	return takesRecipe(cmd, seedsAsGrid, func(in *invocation, request pipeline.Request) error {
		var grids []string
		for _, spec := range in.options() {
			grid := spec.Name + "=" + request.Params[spec.Name]
			if axis, _ := pipeline.ParseAxis(grid); len(axis.Values) > 1 && (spec.Type != param.String || len(in.choices(spec)) > 0) {
				grids = append(grids, grid)
			}
		}
		if grids = append(grids, *named...); len(grids) == 0 {
			return param.Usagef("nothing to sweep: give several values, as --lambda 0.1,0.3,1 or --method lrr,ssc")
		}
		request.Sweep.Metric, _ = cmd.Flags().GetString("plot-metric")
		for _, grid := range grids {
			axis, err := pipeline.ParseAxis(grid)
			if err != nil {
				return err
			}
			request.Sweep.Axes = append(request.Sweep.Axes, axis)
		}
		return in.run(request)
	})
}

// seedsAsGrid rewrites "--seed 1,2", since the setting takes only one.
func seedsAsGrid(args []string) []string {
	args = slices.Clone(args)
	for i, arg := range args {
		switch {
		case !strings.Contains(arg, ","):
		case strings.HasPrefix(arg, "--seed="):
			args[i] = "--grid=" + arg[len("--"):]
		case i > 0 && args[i-1] == "--seed":
			args[i-1], args[i] = "--grid", "seed="+arg
		}
	}
	return args
}

// sweptInputs are those of --grid input=a,b, if the command has that flag.
func sweptInputs(flags *pflag.FlagSet) []string {
	grids, _ := flags.GetStringArray("grid")
	for _, grid := range grids {
		if axis, _ := pipeline.ParseAxis(grid); axis.Name == bind.Input {
			return axis.Values
		}
	}
	return nil
}
