package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
	"github.com/ordeal-harness/ordeal/internal/util/leftovers"
)

func (a *app) doctor() *cobra.Command {
	var host clusters.Host
	var f runFlags
	c := &cobra.Command{
		Use:   "doctor",
		Short: "Try what a run on real Kafka needs, in a small container or pod; exit 4 if it fails",
		Args:  cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) (err error) {
			if host.Kafka, err = clusters.Version(host.Kafka); err != nil {
				return exit.With(exit.BadInput, err)
			}
			host.Kind = strings.ToLower(host.Kind)
			if !host.Has(clusters.Processes) {
				return exit.Usage("doctor tries real Kafka; use --cluster %s or %s",
					clusters.Docker, clusters.Kubernetes)
			}
			if err := f.kubernetes.validate(c, host.Kind, false); err != nil {
				return err
			}
			findings, err := a.diagnose(c.Context(), host, &f)
			if err != nil {
				return err
			}
			if err := c.Context().Err(); err != nil {
				return err
			}
			return a.printFindings(findings, leftovers.PendingRepairs(false))
		},
	}
	c.Flags().StringVar(&host.Kafka, "kafka", clusters.DefaultKafka, "the version of Kafka to look for")
	c.Flags().StringVar(&host.Image, "image", "", "the image to look for")
	c.Flags().StringVar(&host.Kind, "cluster", clusters.Docker, "docker or kubernetes")
	f.kubernetes.add(c)
	c.Flags().BoolVar(&f.yes, "yes", false, "do not ask before starting a pod")
	return c
}

func (a *app) diagnose(ctx context.Context, host clusters.Host, f *runFlags) ([]clusters.Finding, error) {
	if !host.Guest() {
		return clusters.Diagnose(ctx, host, a.console.Note), nil
	}
	return f.kubernetes.quiet().Diagnose(ctx, host, func(intent string) error { return a.confirm(ctx, intent, f.yes) })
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
