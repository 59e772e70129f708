package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/internal/util/leftovers"
)

func (a *app) clean() *cobra.Command {
	var all, cache bool
	c := &cobra.Command{
		Use:   "clean",
		Short: "Remove the containers, networks and volumes that dead runs left",
		Args:  cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error {
			for _, repair := range leftovers.PendingRepairs(true) {
				a.console.Note("this is the last reminder of a repair that a dead run did not make:\n  " + repair)
			}
			if topics := leftovers.Sweep(nil); topics > 0 {
				a.console.Note(fmt.Sprintf(
					"dead runs left %d topics on external clusters; the next run on each cluster removes them", topics))
			}
			removed, err := clusters.Clean(c.Context(), all, cache)
			if err != nil {
				return err
			}
			return a.answer(removed, fmt.Sprintf(
				"removed %d containers, %d networks, %d volumes and %d cached images; left %d live runs alone",
				removed.Containers, removed.Networks, removed.Volumes, removed.Images, removed.LiveRuns))
		},
	}
	c.Flags().BoolVar(&all, "all", false, "remove those of live runs and of other machines too")
	c.Flags().BoolVar(&cache, "cache", false, "remove what only makes a start quicker too")
	return c
}
