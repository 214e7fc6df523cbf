package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/lrrlab/lrrlab/config"
	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/pipeline"
	"github.com/lrrlab/lrrlab/plugins"
	"github.com/lrrlab/lrrlab/plugins/bind"
)

// A workspace is what a command starts from: the settings, and a host whose
// registry holds the built-ins and the plugins that the settings lead to.
type workspace struct {
	*config.Config
	host    *bind.Host
	console *console
}

// addHostFlags declares the flags of every command that runs Lua.
func addHostFlags(flags *pflag.FlagSet) {
	config.AddSettingFlags(flags)
	flags.Bool("trust", false, "let scripts write outside --out and start programs")
}

// addSomeHostFlags declares only the named flags of addHostFlags.
func addSomeHostFlags(cmd *cobra.Command, names ...string) {
	all := newFlagSet()
	addHostFlags(all)
	for _, name := range names {
		cmd.Flags().AddFlag(all.Lookup(name))
	}
}

// openWorkspace needs the flags of addHostFlags parsed. No plugin is loaded
// from within the inputs.
func openWorkspace(ctx context.Context, flags *pflag.FlagSet, inputs ...string) (*workspace, error) {
	settings, err := config.Load(flags)
	if err != nil {
		return nil, err
	}
	return newWorkspace(ctx, settings, inputs...), nil
}

func newWorkspace(ctx context.Context, settings *config.Config, inputs ...string) *workspace {
	if settings.Threads > 0 {
		runtime.GOMAXPROCS(settings.Threads)
	}
	w := &workspace{Config: settings, host: bind.NewHost(plugins.NewRegistry()), console: newConsole()}
	w.host.Seed, w.host.Stdout, w.host.Stderr = w.Seed, w.console.to(os.Stdout), w.console.to(os.Stderr)
	for _, problem := range bind.LoadPlugins(ctx, w.host.Registry, plugins.Search{Paths: w.Plugins, Inputs: inputs}) {
		if ctx.Err() == nil {
			w.host.Warn(problem.Error())
		}
	}
	return w
}

// describeAll loads every recipe that can be loaded.
func (w *workspace) describeAll(ctx context.Context) config.Recipes {
	recipes := config.Recipes{}
	for _, recipe := range w.host.Registry.Recipes.All() {
		if described, err := w.host.Describe(ctx, recipe); err == nil {
			recipes[recipe.Name] = described.Params
		}
	}
	return recipes
}

// A runner is pipeline.Run, or a function like it.
type runner func(context.Context, pipeline.Request) (*pipeline.Finished, error)

// start completes a request from the command line, and runs it with a progress bar.
func (w *workspace) start(ctx context.Context, flags *pflag.FlagSet, request pipeline.Request, run runner) (*pipeline.Finished, error) {
	request.Trust, _ = flags.GetBool("trust")
	request.Out, request.Registry, request.PluginPaths = w.Out, w.host.Registry, w.Plugins
	request.Command = append([]string{"lrrlab"}, os.Args[1:]...)
	request.Stdout, request.Stderr = w.host.Stdout, w.host.Stderr
	defer w.console.clear()
	return run(core.WithProgress(ctx, w.console.show), request)
}

// printSummary prints the summary of a run, and any more lines, on stdout.
func printSummary(finished *pipeline.Finished, more ...string) error {
	if lines := slices.Concat(finished.Summary, more); len(lines) > 0 {
		if _, err := fmt.Println(strings.Join(lines, "\n")); err != nil {
			return fmt.Errorf("cannot print the summary (%w), but the results are in %s", errors.Unwrap(err), finished.Out)
		}
	}
	if len(finished.Record.Outputs) > 0 {
		fmt.Fprintln(os.Stderr, "results are in", finished.Out)
	}
	return nil
}
