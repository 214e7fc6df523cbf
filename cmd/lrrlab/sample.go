package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/lrrlab/lrrlab/internal/study/sample"
)

func sampleCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "sample [folder]",
		Short: "Write sample data to try the recipes on, by default to ./sample",
		Args:  argumentCount(0, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			folder := append(args, "sample")[0]
			if err := sample.Write(folder); err != nil {
				return err
			}
			_, err := fmt.Println("sample data is in", folder)
			return err
		},
	}
}
