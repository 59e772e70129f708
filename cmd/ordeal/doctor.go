package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
	"github.com/ordeal-harness/ordeal/internal/util/leftovers"
)

func (a *app) doctor() *cobra.Command {
	host := clusters.Host{Kind: clusters.Docker}
	c := &cobra.Command{
		Use:   "doctor",
		Short: "Try what a run on real Kafka needs, in a small container; exit 4 if it fails",
		Args:  cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) (err error) {
			if host.Kafka, err = clusters.Version(host.Kafka); err != nil {
				return exit.With(exit.BadInput, err)
			}
			findings := clusters.Diagnose(c.Context(), host, a.console.Note)
			if err := c.Context().Err(); err != nil {
				return err
			}
			return a.printFindings(findings, leftovers.PendingRepairs(false))
		},
	}
	c.Flags().StringVar(&host.Kafka, "kafka", clusters.DefaultKafka, "the version of Kafka to look for")
	c.Flags().StringVar(&host.Image, "image", "", "the image to look for")
	return c
}

func (a *app) printFindings(findings []clusters.Finding, pendingRepairs []string) error {
	var lines []string
	for _, f := range findings {
		sign := "✓"
		if !f.OK {
			sign = "✗"
			a.code = exit.Broken
		}
		lines = append(lines, fmt.Sprintf("%s %-7s %s", sign, f.Name, f.Detail))
	}
	if a.code != exit.Pass {
		lines = append(lines, "The embedded cluster needs none of this: --cluster embedded.")
	}
	for _, repair := range pendingRepairs {
		lines = append(lines, "! repair  "+leftovers.Reminder(repair))
	}
	document := map[string]any{"ok": a.code == exit.Pass, "findings": findings, "owed_repairs": pendingRepairs}
	return a.answer(document, strings.Join(lines, "\n"))
}
