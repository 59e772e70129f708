package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
	"github.com/ordeal-harness/ordeal/internal/usecase/run"
	"github.com/ordeal-harness/ordeal/internal/usecase/suite"
	"github.com/ordeal-harness/ordeal/internal/util/console"
	"github.com/ordeal-harness/ordeal/reports"
)

const maxRepeat = 1000

type verifyFlags struct {
	runFlags
	suite, shard string
	repeat       int
}

func (a *app) verify() *cobra.Command {
	var f verifyFlags
	c := &cobra.Command{
		Use: "verify [NAME|FILE...]", Short: "Run many scenarios; exit 0 if each did what it expects",
		Example: "  ordeal verify\n  ordeal verify --suite full --kafka 3.9,4.0,4.3\n  ordeal verify payments.yaml --repeat 10",
		RunE: func(c *cobra.Command, names []string) error {
			if len(names) > 0 && c.Flags().Changed("suite") {
				return exit.Usage("name scenarios or a --suite, not both")
			}
			return a.verifyAll(c.Context(), names, f)
		},
	}
	f.add(c, "the versions of Kafka, with commas between", "the folder for the runs and the suite's reports")
	c.Flags().StringVar(&f.suite, "suite", "quick", "quick or full")
	c.Flags().StringVar(&f.shard, "shard", "1/1", "make only share I of N of the runs; `I/N` counts from 1")
	c.Flags().IntVar(&f.repeat, "repeat", 1, "run each scenario this often, with seeds that count from --seed")
	return c
}

func (f verifyFlags) plan(names []string) (s suite.Suite, err error) {
	s = suite.Suite{Options: f.Options, Seed: f.seed, Repeat: f.repeat}
	share, of, _ := strings.Cut(f.shard, "/")
	s.Shard, _ = strconv.Atoi(share)
	if s.Shards, _ = strconv.Atoi(of); s.Shard < 1 || s.Shard > s.Shards || s.Shards > reports.MaxShards {
		return s, fmt.Errorf("--shard %q is not a share; write I/N, with I from 1 to N and N at most %d", f.shard, reports.MaxShards)
	}
	if f.repeat < 1 || f.repeat > maxRepeat {
		return s, fmt.Errorf("--repeat must be from 1 to %d", maxRepeat)
	}
	s.Scenarios, err = suite.Select(names, f.suite, f.Options)
	return s, err
}

func (a *app) verifyAll(ctx context.Context, names []string, f verifyFlags) error {
	s, err := f.plan(names)
	if err != nil {
		return exit.With(exit.BadInput, err)
	}
	if s.Hosts, err = f.hosts(ctx, a); err != nil {
		return err
	}
	var commands []string
	var jobs []*run.Job
	for i, scenario := range s.Scenarios {
		if i < len(names) {
			commands = append(commands, foreign(names[i], scenario)...)
		}
		if job, err := run.NewJob(scenario, f.Options, s.Hosts[0], f.seed); err == nil { // the others are skipped
			jobs = append(jobs, job)
		}
	}
	if err := a.consent(ctx, f.runFlags, commands, jobs...); err != nil {
		return err
	}
	dir, err := run.Folder(f.out, "verify", run.SuiteFiles)
	if err != nil {
		return err
	}
	a.console.Note(fmt.Sprintf("verifying on the %s cluster with seed %d", s.Hosts[0].Kind, s.Seed))
	runner := a.runner(false)
	record, err := s.Run(ctx, runner, dir, func(e reports.Entry) {
		a.console.Clear()
		if a.json {
			a.console.Note(e.Scenario + ": " + e.Status)
		} else {
			_ = reports.WriteEntry(a.stdout, e, console.Color(a.stdout)) // the totals meet the same error
		}
	})
	err = errors.Join(err, runner.Close())
	a.code = suite.ExitCode(record)
	return errors.Join(err, a.totals(record, dir))
}

// totals ends with the path of the page in dir, unless dir is empty.
func (a *app) totals(s reports.Suite, dir string) error {
	a.console.Clear()
	if a.answered = true; a.json {
		return reports.WriteSuiteJSON(a.stdout, s)
	}
	if dir != "" {
		dir = filepath.Join(dir, "index.html")
	}
	return reports.WriteTotals(a.stdout, s, dir, console.Color(a.stdout))
}
