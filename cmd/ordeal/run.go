package main

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
	"github.com/ordeal-harness/ordeal/internal/usecase/run"
	"github.com/ordeal-harness/ordeal/scenarios"
)

func (a *app) run() *cobra.Command {
	var f runFlags
	c := &cobra.Command{
		Use: "run SCENARIO|FILE", Short: "Run one scenario; the exit code is its verdict", Args: cobra.ExactArgs(1),
		Example: "  ordeal run acks-1-failover\n  ordeal run acks-1-failover --fixed\n  ordeal run payments.yaml --client java@3.9.1 --seed 7",
		RunE: func(c *cobra.Command, args []string) error {
			job, err := a.job(c.Context(), args[0], f)
			if err != nil {
				return err
			}
			result, page, err := a.runOne(c.Context(), job, f.out)
			if result == nil {
				return err
			}
			return errors.Join(err, a.verdict(result, page))
		},
	}
	f.add(c, "the version of Kafka", "the run folder")
	return c
}

// job plans a run of a scenario, to which the user has agreed if that is needed.
func (a *app) job(ctx context.Context, name string, f runFlags) (*run.Job, error) {
	s, err := scenarios.Load(name, f.Options)
	if err != nil {
		return nil, exit.With(exit.BadInput, err)
	}
	host, err := f.host(ctx, a)
	if err != nil {
		return nil, err
	}
	job, err := run.NewJob(s, f.Options, host, f.seed)
	if err != nil {
		return nil, exit.Usage("%s cannot run on this %s cluster with these clients: %w", s.Name, host.Kind, err)
	}
	return job, a.consent(ctx, f, foreign(name, s), job)
}

// foreign lists the commands of a scenario, if its file is in a run folder.
func foreign(path string, s *scenarios.Scenario) []string {
	if run.InRunFolder(path) {
		return run.Commands(s)
	}
	return nil
}

// runner returns one that tells of each fault only if asked to.
func (a *app) runner(faults bool) *run.Runner {
	r := &run.Runner{Note: a.console.Note, Fault: func(string) {}, Status: a.console.Status, Given: a.given}
	if faults {
		r.Fault = a.console.Note
	}
	return r
}

// runOne returns the result, if there is one, and the path of its page.
func (a *app) runOne(ctx context.Context, job *run.Job, out string) (*checker.Result, string, error) {
	dir, err := run.Folder(out, job.Scenario.Name, run.RunFiles)
	if err != nil {
		return nil, "", err
	}
	runner := a.runner(true)
	result, err := runner.Run(ctx, job, dir)
	return result, filepath.Join(dir, "report.html"), errors.Join(err, runner.Close())
}
