package main

import (
	"context"
	"errors"
	"math/rand/v2"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/internal/exit"
	"github.com/ordeal-harness/ordeal/internal/run"
	"github.com/ordeal-harness/ordeal/scenarios"
)

// runFlags are those that run and verify share.
type runFlags struct {
	cluster, image, out string
	kafka               []string
	seed                int64
	scenarios.Options
}

func (f *runFlags) add(c *cobra.Command, kafka, out string) {
	flags := c.Flags()
	flags.StringVar(&f.cluster, "cluster", "auto", "docker, embedded, or auto: docker if a daemon answers")
	flags.StringSliceVar(&f.kafka, "kafka", nil, kafka+" (default "+clusters.DefaultKafka+")")
	flags.StringVar(&f.image, "image", "", "an image with java on its PATH and Kafka's jars in /opt/kafka/libs")
	flags.Int64Var(&f.seed, "seed", 0, "fixes keys, fault times and choices, not the timing of brokers (default random)")
	flags.DurationVar(&f.Duration, "duration", 0, "how long the load lasts; the faults' times move with it (default the scenario's)")
	flags.BoolVar(&f.Fixed, "fixed", false, "lay the scenario's fix over it")
	flags.StringVar(&f.out, "out", "", out+" (default a new one in ordeal-runs)")
	_ = c.RegisterFlagCompletionFunc("cluster", cobra.FixedCompletions([]string{"auto", clusters.Docker, clusters.Embedded}, cobra.ShellCompDirectiveNoFileComp))
	c.ValidArgsFunction = completeScenario
	c.PreRunE = func(*cobra.Command, []string) error {
		if !flags.Changed("seed") {
			f.seed = 1 + rand.Int64N(999_999)
		}
		if flags.Changed("duration") && f.Duration <= 0 {
			return exit.Usage("--duration must be above zero, such as 30s")
		}
		return nil
	}
}

func (f *runFlags) hosts(ctx context.Context, a *app) ([]clusters.Host, error) {
	return run.Hosts(ctx, f.cluster, f.kafka, f.image, a.console.Note)
}

func (a *app) run() *cobra.Command {
	var f runFlags
	c := &cobra.Command{
		Use: "run SCENARIO|FILE", Short: "Run one scenario; the exit code is its verdict", Args: cobra.ExactArgs(1),
		Example: "  ordeal run acks-1-failover\n  ordeal run acks-1-failover --fixed\n  ordeal run payments.yaml --kafka 4.0 --seed 7",
		RunE:    func(c *cobra.Command, args []string) error { return a.runOne(c.Context(), args[0], f) },
	}
	f.add(c, "the version of Kafka", "the run folder")
	return c
}

func (a *app) runOne(ctx context.Context, name string, f runFlags) error {
	s, err := scenarios.Load(name, f.Options)
	if err != nil {
		return exit.With(exit.BadInput, err)
	}
	if len(f.kafka) > 1 {
		return exit.Usage("run takes one version of Kafka; verify takes a list")
	}
	hosts, err := f.hosts(ctx, a)
	if err != nil {
		return err
	}
	job, err := run.NewJob(s, f.Options, hosts[0], f.seed)
	if err != nil {
		return exit.Usage("%s cannot run on this %s cluster: %w", s.Name, hosts[0].Kind, err)
	}
	dir, err := run.Folder(f.out, s.Name, run.RunFiles)
	if err != nil {
		return err
	}
	runner := &run.Runner{Note: a.console.Note, Fault: a.console.Note, Status: a.console.Status}
	result, err := runner.Run(ctx, job, dir)
	if err = errors.Join(err, runner.Close()); result == nil {
		return err
	}
	return errors.Join(err, a.verdict(result, filepath.Join(dir, "report.html")))
}
