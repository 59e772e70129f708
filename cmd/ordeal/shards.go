package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/clusters/kubernetes"
	"github.com/ordeal-harness/ordeal/internal/usecase/archive"
	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
	"github.com/ordeal-harness/ordeal/internal/usecase/fanout"
	"github.com/ordeal-harness/ordeal/internal/usecase/hunt"
	"github.com/ordeal-harness/ordeal/internal/usecase/run"
	"github.com/ordeal-harness/ordeal/internal/usecase/suite"
	"github.com/ordeal-harness/ordeal/reports"
	"github.com/ordeal-harness/ordeal/scenarios"
)

// shardFlags fan a command out over pods.
type shardFlags struct{ kubernetes.ShardsConfig }

func (s *shardFlags) add(c *cobra.Command) {
	flags := c.Flags()
	flags.IntVar(&s.Count, "shards", 0, "on Kubernetes, run as `N` pods, each with a cluster of its own")
	flags.IntVar(&s.Parallel, "parallel", 4, "run at most `N` of the shards at once")
	flags.StringVar(&s.Image, "shard-image", "",
		"an image with ordeal on its PATH, and whatever the scenarios run (default Kafka's, with this executable)")
	flags.StringVar(&s.Account, "service-account", kubernetes.DefaultAccount, "the one that shards run as")
}

func (s *shardFlags) validate(c *cobra.Command, f *runFlags) error {
	given := c.Flags().Changed
	switch {
	case !given("shards") && slices.ContainsFunc([]string{"parallel", "shard-image", "service-account"}, given):
		return exit.Usage("--parallel, --shard-image and --service-account need --shards")
	case !given("shards"):
		return nil
	case !(clusters.Host{Kind: strings.ToLower(f.Cluster)}).Guest():
		return exit.Usage("shards run as pods, so --shards needs --cluster %s", clusters.Kubernetes)
	case given("shard"):
		return exit.Usage("--shard makes one share here, and --shards all of them in pods; give one of the two")
	case s.Count < 1 || s.Count > reports.MaxShards:
		return exit.Usage("--shards must be from 1 to %d", reports.MaxShards)
	case s.Parallel < 1:
		return exit.Usage("--parallel must be 1 or more")
	}
	f.Confirm = func(string) error { return nil } // prepareShards asks once, for all that it would make
	return nil
}

// shardArgs returns the command line that every shard has. It passes on each flag but those that are the caller's.
func shardArgs(c *cobra.Command, f *runFlags, host clusters.Host) []string {
	own := []string{
		"shards", "parallel", "shard-image", "service-account", "context", "namespace", "kafka-repository",
		"seed", "out", "yes", "json",
	}
	args := []string{c.Name(), "--yes"}
	if namespace, ok := host.Namespace.(*kubernetes.Namespace); ok {
		args = append(args, "--namespace="+namespace.Name())
	}
	if repository := f.kubernetes.target.Repository; repository != "" {
		args = append(args, "--kafka-repository="+repository)
	}
	c.Flags().Visit(func(flag *pflag.Flag) {
		value := flag.Value.String()
		if list, isList := flag.Value.(pflag.SliceValue); isList {
			value = strings.Join(list.GetSlice(), ",")
		}
		if !slices.Contains(own, flag.Name) {
			args = append(args, "--"+flag.Name+"="+value)
		}
	})
	return args
}

// prepareShards checks that the jobs can run in pods, and gets the user's consent. untrusted is as for Request.Consent.
func (a *app) prepareShards(
	ctx context.Context, f *runFlags, jobs []*run.Job, packed fanout.Scenarios, untrusted []string,
) (fanout.Pool, error) {
	config := f.shards.ShardsConfig
	if i := slices.IndexFunc(jobs, (*run.Job).NeedsTools); i >= 0 && config.Image == "" {
		return nil, exit.Usage("%s runs a program or a client library that Kafka's image lacks; "+
			"name an image that has it and Ordeal with --shard-image", jobs[i].Scenario.Name)
	}
	for _, job := range jobs {
		config.Nodes = max(config.Nodes, job.Scenario.Cluster.Brokers+job.Scenario.Cluster.Controllers)
	}
	config.Note = a.console.Note
	shards, err := kubernetes.PlanShards(ctx, config)
	if _, isUsage := errors.AsType[*clusters.UsageError](err); isUsage {
		return nil, exit.With(exit.BadInput, err)
	} else if err != nil {
		return nil, err
	}
	lines := []string{config.Host.Namespace.Intent(), shards.Intent()}
	if len(packed.Variables) > 0 {
		lines = append(lines, "The shards would be given the variables "+strings.Join(packed.Variables, ", ")+".")
	}
	if len(untrusted) > 0 {
		lines = append(lines, "This comes from a run folder, and the shards would run these programs:")
		lines = append(lines, "  "+strings.Join(untrusted, "\n  "))
	}
	pool := func(ctx context.Context, work fanout.Work) error {
		return shards.Run(ctx, func(shard, attempt int, w *kubernetes.Worker) bool { return work(shard, attempt, w) })
	}
	return pool, a.confirm(ctx, strings.Join(lines, "\n"), f.yes)
}

func (a *app) verifyInShards(c *cobra.Command, s suite.Suite, names, untrusted []string, f *runFlags) error {
	f.shards.Host = s.Hosts[0]
	f.shards.Count = min(f.shards.Count, s.Size()) // a shard without a run would fail
	plan := fanout.Plan{Shards: f.shards.Count, Scenarios: fanout.Pack(names, s.Scenarios), Note: a.console.Note}
	pool, err := a.prepareShards(c.Context(), f, s.Jobs(), plan.Scenarios, untrusted)
	if err != nil {
		return err
	}
	if plan.Dir, err = run.Folder(f.out, "verify", run.SuiteFiles+" "+fanout.Files); err != nil {
		return err
	}
	args := append(shardArgs(c, f, s.Hosts[0]), fmt.Sprint("--seed=", s.Seed))
	plan.Args = func(shard int) []string {
		return append(slices.Clip(args), fmt.Sprintf("--shard=%d/%d", shard, plan.Shards))
	}
	a.console.Note(fmt.Sprintf("verifying in %s with seed %d", english.Plural(plan.Shards, "shard", ""), s.Seed))
	_, failure := plan.Run(c.Context(), pool)
	merged, err := archive.Merge(plan.Dir)
	if len(merged.Entries) == 0 { // no shard got as far as its record
		if failure != nil {
			return failure
		}
		return exit.With(exit.Broken, err)
	}
	for _, e := range merged.Entries {
		if !a.json {
			a.printEntry(e)
		}
	}
	a.code = suite.ExitCode(merged)
	return errors.Join(failure, err, a.totals(merged, plan.Dir))
}

// huntInShards gives each shard a seed of its own, and the whole time.
func (a *app) huntInShards(c *cobra.Command, h *hunt.Hunt, f *runFlags) (*hunt.Summary, error) {
	f.shards.Host = h.Start.Host
	loaded := h.Start.Scenario
	plan := fanout.Plan{
		Shards: f.shards.Count, First: h.First, Note: a.console.Note,
		Scenarios: fanout.Pack([]string{h.Source}, []*scenarios.Scenario{loaded}),
	}
	jobs := append([]*run.Job{h.Start}, h.Others...)
	pool, err := a.prepareShards(c.Context(), f, jobs, plan.Scenarios, run.UntrustedPrograms(h.Source, loaded))
	if err != nil {
		return nil, err
	}
	if h.Dir, err = run.Folder(f.out, "hunt", hunt.Files+" "+fanout.Files); err != nil {
		return nil, err
	}
	plan.Dir = h.Dir
	args := shardArgs(c, f, h.Start.Host)
	plan.Args = func(shard int) []string {
		return append(slices.Clip(args), "--seed="+strconv.FormatInt(f.Seed+int64(shard-1), 10))
	}
	attempts, failure := plan.Run(c.Context(), pool)
	var folders []string
	for _, attempt := range attempts {
		folders = append(folders, attempt.Dir)
	}
	return h.Merge(folders, failure)
}
