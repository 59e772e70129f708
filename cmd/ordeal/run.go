package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/ordeal-harness/ordeal"
	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
)

func (a *app) run() *cobra.Command {
	var f runFlags
	c := &cobra.Command{
		Use:   "run SCENARIO|FILE",
		Short: "Run one scenario; the exit code is its verdict",
		Example: `  ordeal run acks-1-failover
  ordeal run acks-1-failover --fixed
  ordeal run payments.yaml --client java@3.9.1 --seed 7`,
		Args: cobra.ExactArgs(1),
		RunE: func(c *cobra.Command, args []string) error {
			if len(f.Kafka) > 1 {
				return exit.Usage("run takes one version of Kafka; verify takes a list")
			}
			result, err := ordeal.Run(c.Context(), args[0], f.options())
			if result == nil {
				return err
			}
			return errors.Join(err, a.verdict(result.Result, result.Report))
		},
	}
	a.addScenarioFlags(c, &f, "the run folder")
	return c
}

func (f *runFlags) options() ordeal.Options {
	options := ordeal.Options{
		Cluster:    f.Cluster,
		Image:      f.Image,
		External:   f.External,
		Kubernetes: f.Kubernetes,
		Client:     f.Client,
		Seed:       f.Seed,
		Duration:   f.Duration,
		Fixed:      f.Fixed,
		Out:        f.out,
		Confirm:    f.Confirm,
		Log:        f.Note,
		Status:     f.Status,
	}
	if len(f.Kafka) > 0 {
		options.Kafka = f.Kafka[0]
	}
	return options
}
