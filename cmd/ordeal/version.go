package main

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/ordeal-harness/ordeal/clusters"
)

func (a *app) version() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print Ordeal's version",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return a.answer(
				map[string]string{"version": version(), "go": runtime.Version(), "kafka": clusters.DefaultKafka},
				fmt.Sprintf("ordeal %s (%s; Kafka %s by default)", version(), runtime.Version(), clusters.DefaultKafka),
			)
		},
	}
}

func version() string {
	if info, found := debug.ReadBuildInfo(); found && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
