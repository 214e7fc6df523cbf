// Command lrrlab groups pictures and finds outliers by low-rank representation.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/system/memory"
	"github.com/lrrlab/lrrlab/param"
	"github.com/lrrlab/lrrlab/pipeline"
	"github.com/lrrlab/lrrlab/plugins/vm"
)

// The exit statuses.
const (
	failed      = 1
	wrongCall   = 2
	someFlagged = 3
	interrupted = 130
)

func main() {
	memory.ExplainExhaustion("lrrlab: the run needs more memory than ulimit allows, and wrote no results: raise the limit, or use less data, as with a smaller --size or --sample")
	memory.TuneCollector()
	linalg.UseKernelInGonum()
	// A closed pipe must fail a write, not kill a run while it commits.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	if err := rootCommand().ExecuteContext(ctx); err != nil {
		os.Exit(printError(err))
	}
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "lrrlab",
		Short:         "Low-rank image analysis: a folder of pictures in, groups, outliers and maps out",
		Example:       "  lrrlab sample\n  lrrlab run faces sample/faces --out out",
		Version:       pipeline.Version(),
		SilenceUsage:  true,
		SilenceErrors: true,
		Args:          knownCommand,
		RunE:          func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error { return flagError(cmd.Flags(), err) })
	root.AddCommand(
		runCommand(),
		sweepCommand(),
		applyCommand(),
		rerunCommand(),
		mergeCommand(),
		listCommand(),
		sampleCommand(),
		fetchCommand(),
		newCommand(),
		checkCommand(),
		replCommand(),
		docCommand(),
		stubsCommand(),
	)
	return root
}

// printError prints an error on one line, and returns its exit status.
func printError(err error) int {
	if errors.Is(err, errFlagged) {
		return someFlagged
	}
	if errors.Is(err, context.Canceled) {
		fmt.Fprintln(os.Stderr, "lrrlab: interrupted; no results were written")
		return interrupted
	}
	fmt.Fprintln(os.Stderr, "lrrlab:", param.OneLine(err.Error()))
	if bug, isBug := errors.AsType[*vm.Bug](err); isBug {
		fmt.Fprintln(os.Stderr, bug.Stack)
	}
	_, isInvalid := errors.AsType[core.InvalidError](err)
	if _, isUsage := errors.AsType[param.UsageError](err); isUsage || isInvalid {
		return wrongCall
	}
	return failed
}
