package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/lrrlab/lrrlab/config"
	"github.com/lrrlab/lrrlab/param"
	"github.com/lrrlab/lrrlab/pipeline"
	"github.com/lrrlab/lrrlab/plugins/bind"
)

func rerunCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rerun <run.json | its folder>",
		Short: "Repeat a run, and say what has changed since",
		Args:  argumentCount(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			path := args[0]
			if info, err := os.Stat(path); err == nil && info.IsDir() {
				path = filepath.Join(path, pipeline.RecordFile)
			}
			record, err := pipeline.ReadRecord(path)
			if err != nil {
				return param.UsageError(err.Error())
			}
			finished, err := resume(cmd, record, pipeline.Run)
			if err != nil {
				return err
			}
			changes := record.Changes(finished.Record)
			if len(changes) == 0 {
				return printSummary(finished, "nothing has changed: the code, the inputs and the results are the same")
			}
			for i, change := range changes {
				changes[i] = "since then: " + change
			}
			return printSummary(finished, changes...)
		},
	}
	addResumeFlags(cmd)
	return cmd
}

// addResumeFlags leaves out the settings that a record fixes.
func addResumeFlags(cmd *cobra.Command) {
	addSomeHostFlags(cmd, "out", "threads", "plugins", "save", "config", "trust")
}

// resume runs a record's request from the folder where it was made, or from
// the current one if that is gone.
func resume(cmd *cobra.Command, record *pipeline.Record, run runner) (*pipeline.Finished, error) {
	settings, err := config.Load(cmd.Flags())
	if err != nil {
		return nil, err
	}
	request := record.Request()
	if len(settings.Save) > 0 {
		request.Save = settings.Save
	}
	if here, _ := os.Getwd(); here != record.Directory && os.Chdir(record.Directory) == nil {
		fmt.Fprintln(os.Stderr, "working in", record.Directory)
		settings.Rebase(here)
	}
	settings.Plugins = append(settings.Plugins, request.PluginPaths...)
	w := newWorkspace(cmd.Context(), settings, append(request.Params.List(bind.MoreInputs), request.Params[bind.Input])...)
	return w.start(cmd.Context(), cmd.Flags(), request, run)
}
