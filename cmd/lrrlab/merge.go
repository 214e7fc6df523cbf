package main

import (
	"context"
	"math"

	"github.com/spf13/cobra"

	"github.com/lrrlab/lrrlab/pipeline"
)

func mergeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "merge <shard folder | their parent>...",
		Short:   "Join the shards of a run or a sweep into the whole result",
		Example: "  lrrlab merge shards --out whole",
		Args:    argumentCount(1, math.MaxInt),
		RunE: func(cmd *cobra.Command, args []string) error {
			shards, err := pipeline.FindShards(args...)
			if err != nil {
				return err
			}
			finished, err := resume(cmd, shards[0].Record, func(ctx context.Context, request pipeline.Request) (*pipeline.Finished, error) {
				return pipeline.Merge(ctx, shards, request)
			})
			if err != nil {
				return err
			}
			return printSummary(finished)
		},
	}
	addResumeFlags(cmd)
	return cmd
}
