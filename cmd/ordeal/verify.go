package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
	"github.com/ordeal-harness/ordeal/internal/usecase/run"
	"github.com/ordeal-harness/ordeal/internal/usecase/suite"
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
		Use:   "verify [NAME|FILE...]",
		Short: "Run many scenarios; exit 0 if each did what it expects",
		Example: `  ordeal verify
  ordeal verify --suite full --kafka 3.9,4.0,4.3
  ordeal verify payments.yaml --repeat 10`,
		RunE: func(c *cobra.Command, names []string) error {
			if len(names) > 0 && c.Flags().Changed("suite") {
				return exit.Usage("name scenarios or a --suite, not both")
			}
			s, err := f.load(names)
			if err != nil {
				return exit.With(exit.BadInput, err)
			}
			return a.runSuite(c, s, names, f.runFlags)
		},
	}
	a.addScenarioFlags(c, &f.runFlags, "the folder for the runs and the suite's reports")
	f.addJobs(c)
	f.shards.add(c)
	flags := c.Flags()
	flags.Lookup("kafka").Usage = "the versions of Kafka, with commas between (default " + clusters.DefaultKafka + ")"
	flags.StringVar(&f.suite, "suite", "quick", "quick or full")
	flags.StringVar(&f.shard, "shard", "1/1", "make only share I of N of the runs; `I/N` counts from 1")
	flags.IntVar(&f.repeat, "repeat", 1, "run each scenario this often, with seeds that count from --seed")
	return c
}

// load returns the suite that the flags describe, without its hosts.
func (f verifyFlags) load(names []string) (suite.Suite, error) {
	s := suite.Suite{Options: f.Options, Seed: f.Seed, Repeat: f.repeat, FromCatalogue: len(names) == 0}
	shard, shards, _ := strings.Cut(f.shard, "/")
	s.Shard, _ = strconv.Atoi(shard) // 0 is refused below
	s.Shards, _ = strconv.Atoi(shards)
	if s.Shard < 1 || s.Shard > s.Shards || s.Shards > reports.MaxShards {
		return s, fmt.Errorf("--shard %q is not a share; write I/N, with I from 1 to N and N at most %d",
			f.shard, reports.MaxShards)
	}
	if f.repeat < 1 || f.repeat > maxRepeat {
		return s, fmt.Errorf("--repeat must be from 1 to %d", maxRepeat)
	}
	var err error
	s.Scenarios, err = suite.Select(names, f.suite, f.Options)
	return s, err
}

func (a *app) runSuite(c *cobra.Command, s suite.Suite, names []string, f runFlags) (err error) {
	ctx := c.Context()
	s.Hosts, err = f.Hosts(ctx)
	if err != nil {
		return err
	}
	var untrusted []string
	for i, name := range names {
		untrusted = append(untrusted, run.UntrustedPrograms(name, s.Scenarios[i])...)
	}
	if err := f.Consent(untrusted, s.Jobs()...); err != nil {
		return err
	}
	if f.shards.Count > 0 {
		return a.verifyInShards(c, s, names, untrusted, &f)
	}
	runner := f.Runner()
	runner.Limits, err = f.Limits(ctx, s.Hosts[0])
	if err != nil {
		return err
	}
	dir, err := run.Folder(f.out, "verify", run.SuiteFiles)
	if err != nil {
		return err
	}

	a.console.Note(fmt.Sprintf("verifying on the %s cluster with seed %d", s.Hosts[0].Kind, s.Seed))
	record, err := s.Run(ctx, runner, dir, func(e reports.Entry) {
		a.console.Clear()
		if a.json {
			a.console.Note(e.Scenario + ": " + e.Status)
		} else {
			a.printEntry(e)
		}
	})
	err = errors.Join(err, runner.Close())
	a.code = suite.ExitCode(record)
	return errors.Join(err, a.totals(record, dir))
}
