package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/lrrlab/lrrlab/config"
	"github.com/lrrlab/lrrlab/internal/dataset"
	"github.com/lrrlab/lrrlab/internal/report/result"
	"github.com/lrrlab/lrrlab/internal/study/samples"
	"github.com/lrrlab/lrrlab/internal/system/memory"
	"github.com/lrrlab/lrrlab/param"
	"github.com/lrrlab/lrrlab/pipeline"
	"github.com/lrrlab/lrrlab/plugins"
	"github.com/lrrlab/lrrlab/plugins/bind"
)

// An invocation is a command line that names a recipe. It is read twice: for
// the settings and the recipe, and again once the recipe's flags are known.
type invocation struct {
	*workspace
	cmd       *cobra.Command
	name      string
	recipe    plugins.Recipe
	described bind.Description
	// own are the recipe's flags, and all adds those of the command.
	own, all *pflag.FlagSet
}

// takesRecipe makes a command of the form `lrrlab <command> <recipe> [input]`,
// whose arguments first pass through rewrite.
func takesRecipe(cmd *cobra.Command, rewrite func([]string) []string, do func(*invocation, pipeline.Request) error) *cobra.Command {
	addHostFlags(cmd.Flags())
	config.AddText(cmd.Flags(), "shard", "do part `i/N` of the job, for lrrlab merge to join")
	cmd.Flags().Bool("print-json", false, "print the folder, summary, metrics and table as a last line of JSON")
	cmd.Flags().Bool("fail-on-flag", false, "exit with status 3 if any sample is flagged")
	cmd.DisableFlagParsing = true
	cmd.ValidArgsFunction = completeRecipe
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return invoke(cmd, rewrite(args), do) }
	return cmd
}

func invoke(cmd *cobra.Command, args []string, do func(*invocation, pipeline.Request) error) error {
	in, err := openInvocation(cmd, args)
	if err != nil {
		return err
	}
	if help, _ := cmd.Flags().GetBool("help"); help {
		return in.help()
	}
	request, err := in.request(args)
	if err != nil {
		return err
	}
	return in.AddSources(in.addMemoryFlags(do(in, request), request), in.recipe.Name, in.options(), in.own)
}

// addMemoryFlags names, in a refusal to work on pictures, the recipe's flags that save memory.
func (in *invocation) addMemoryFlags(err error, request pipeline.Request) error {
	flags := slices.DeleteFunc([]string{"size", "sample"}, func(name string) bool { return in.own.Lookup(name) == nil })
	if _, refused := errors.AsType[memory.Error](err); !refused || len(flags) == 0 || dataset.IsMatrixFile(request.Input) {
		return err
	}
	return fmt.Errorf("%w (see --%s)", err, strings.Join(flags, " and --"))
}

// openInvocation finds the recipe, if one is named, and declares its flags.
func openInvocation(cmd *cobra.Command, args []string) (in *invocation, err error) {
	in = &invocation{cmd: cmd, own: newFlagSet(), all: newFlagSet()}
	flags := cmd.Flags()
	flags.ParseErrorsAllowlist.UnknownFlags = true
	if err := flags.Parse(config.JoinSwitches(flags, args)); err != nil {
		return nil, flagError(flags, err)
	}
	if in.workspace, err = openWorkspace(cmd.Context(), flags, append(possibleInputs(flags, args), sweptInputs(flags)...)...); err != nil {
		return nil, err
	}
	if in.name = flags.Arg(0); in.name == "" {
		return in, nil
	}
	if in.recipe, err = in.host.Registry.Recipe(in.name); err != nil {
		return nil, in.noSuchRecipe(args, err)
	}
	if in.described, err = in.host.Describe(cmd.Context(), in.recipe); err != nil {
		return nil, err
	}
	config.AddFlags(in.own, in.options())
	in.all.AddFlagSet(in.own)
	flags.VisitAll(func(flag *pflag.Flag) {
		if in.all.Lookup(flag.Name) == nil {
			// The command's flags have their values: the second parse only skips them.
			in.all.StringP(flag.Name, flag.Shorthand, "", flag.Usage)
			in.all.Lookup(flag.Name).NoOptDefVal = flag.NoOptDefVal
		}
	})
	return in, nil
}

// noSuchRecipe looks for a better explanation than err.
func (in *invocation) noSuchRecipe(args []string, err error) error {
	if _, missing := os.Stat(in.name + ".lua"); missing == nil {
		return param.Usagef("%s is no recipe: to run the script, write %[1]s.lua", in.name)
	}
	// A switch of the recipe's, not yet known as one, takes the next word for its value.
	for i := 1; i < slices.Index(args, in.name); i++ {
		if _, unknown := in.host.Registry.Recipe(args[i]); unknown == nil {
			return param.Usagef("put %s after the recipe's name, %s", args[i-1], args[i])
		}
	}
	return err
}

func newFlagSet() *pflag.FlagSet {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SortFlags = false
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(strings.ReplaceAll(name, "_", "-"))
	})
	return flags
}

// possibleInputs are the words that surely are inputs of the recipe, as they are no
// flag's value. If there are none, it returns those that may follow a switch.
func possibleInputs(flags *pflag.FlagSet, args []string) []string {
	var sure, possible []string
	for i := slices.Index(args, flags.Arg(0)) + 1; i > 0 && i < len(args); i++ {
		before := flags.Lookup(strings.TrimPrefix(args[i-1], "--"))
		switch {
		case args[i] == "--":
			sure, i = append(sure, args[i+1:]...), len(args)
		case strings.HasPrefix(args[i], "-"):
		case !strings.HasPrefix(args[i-1], "-") || strings.Contains(args[i-1], "="):
			sure = append(sure, args[i])
		case before == nil || before.NoOptDefVal != "":
			possible = append(possible, args[i])
		}
	}
	if len(sure) > 0 {
		return sure
	}
	return possible
}

// options are the recipe's parameters but its inputs.
func (in *invocation) options() param.Specs {
	return slices.DeleteFunc(slices.Clone(in.described.Params), func(spec param.Spec) bool { return spec.Name == bind.Input || spec.Type == param.List })
}

// choices are the names that a parameter takes, if it is not free text.
func (in *invocation) choices(spec param.Spec) []string {
	names := slices.Clone(spec.Choices)
	for _, info := range in.host.Registry.Infos() {
		if info.Kind == spec.Name || info.Kind == "extractor" && spec.Name == "features" {
			names = append(names, info.Name)
		}
	}
	return names
}

func (in *invocation) request(args []string) (request pipeline.Request, err error) {
	if in.name == "" {
		return request, param.Usagef("name a recipe (%s) or a .lua script", strings.Join(in.host.Registry.Recipes.Names(), ", "))
	}
	if err := in.all.Parse(config.JoinSwitches(in.all, args)); err != nil {
		return request, flagError(in.all, err)
	}
	if err := in.checkInput(); err != nil {
		return request, err
	}
	current := config.Recipes{in.recipe.Name: in.options()}
	if err := in.CheckNames(current, func() config.Recipes { return in.describeAll(in.cmd.Context()) }); err != nil {
		return request, err
	}
	request = pipeline.Request{Recipe: in.name, Input: in.all.Arg(1), Seed: in.Seed, Save: in.Save}
	if shard, _ := in.cmd.Flags().GetString("shard"); shard != "" {
		if request.Shard, err = bind.ParseShard(shard); err != nil {
			return request, err
		}
	}
	request.Params, err = in.Params(in.recipe.Name, in.options(), in.own)
	if more := in.all.Args()[min(2, in.all.NArg()):]; len(more) > 0 && err == nil {
		// Plugins were kept out of those inputs alone.
		if !slices.Equal(possibleInputs(in.cmd.Flags(), args), in.all.Args()[1:]) {
			return request, param.Usagef("give the inputs together, before the flags")
		}
		request.Params[bind.MoreInputs] = param.ListText(more)
	}
	return request, err
}

func (in *invocation) checkInput() error {
	input, err := in.described.Params.Find(bind.Input)
	switch inputs := in.all.Args()[1:]; {
	case err != nil && len(inputs) > 0:
		return param.Usagef("%s takes no input, but got %q", in.name, inputs[0])
	case len(inputs) > 1 && !slices.Contains(in.described.Params.Names(), bind.MoreInputs):
		return param.Usagef("%s takes one input, but got %q and %q: put quotes around a pattern or a name with spaces; usage: %s",
			in.name, inputs[0], inputs[1], in.usage())
	case input.Required && len(inputs)+len(sweptInputs(in.cmd.Flags())) == 0:
		return param.Usagef("%s needs an input: %s; usage: %s", in.name, input.Help, in.usage())
	}
	return nil
}

func (in *invocation) usage() string {
	return strings.Replace(in.cmd.UseLine(), "<recipe | script.lua>", in.name, 1)
}

func (in *invocation) help() error {
	if in.name == "" {
		return in.cmd.Help()
	}
	const width = 100
	parts := []string{in.described.Summary, in.described.Help, "Usage:\n  " + in.usage()}
	if input, _ := in.described.Params.Find(bind.Input); input.Help != "" {
		parts = append(parts, "Input:\n  "+input.Help)
	}
	parts = append(parts,
		"Parameters:\n"+cmp.Or(in.own.FlagUsagesWrapped(width), "  none"),
		"Flags:\n"+in.cmd.Flags().FlagUsagesWrapped(width))
	for i := range parts {
		parts[i] = strings.TrimSpace(parts[i])
	}
	_, err := fmt.Println(strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n"))
	return err
}

// run runs a request and prints its summary.
func (in *invocation) run(request pipeline.Request) error {
	finished, err := in.start(in.cmd.Context(), in.cmd.Flags(), request, pipeline.Run)
	if err != nil {
		return err
	}
	if asJSON, _ := in.cmd.Flags().GetBool("print-json"); asJSON {
		err = printJSON(finished)
	} else {
		err = printSummary(finished)
	}
	return cmp.Or(err, in.statusFor(finished.Table != nil && slices.Contains(finished.Table.Column(samples.Outlier), result.Bool(true))))
}

var errFlagged = errors.New("samples were flagged")

func (in *invocation) statusFor(flagged bool) error {
	if fails, _ := in.cmd.Flags().GetBool("fail-on-flag"); fails && flagged {
		return errFlagged
	}
	return nil
}
