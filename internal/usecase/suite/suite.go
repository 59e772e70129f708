package suite

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
	"github.com/ordeal-harness/ordeal/internal/usecase/run"
	"github.com/ordeal-harness/ordeal/reports"
	"github.com/ordeal-harness/ordeal/scenarios"
)

// Suite is a list of runs to make.
type Suite struct {
	Scenarios []*scenarios.Scenario
	Options   scenarios.Options
	Hosts     []clusters.Host
	// Each scenario runs Repeat times on each host, with seeds that count from Seed.
	Seed   int64
	Repeat int
	// Shard, counted from 1, is this one's share of Shards.
	Shard, Shards int
}

// Select loads the scenarios that are named, or else those of a suite of the catalogue. With
// Options.Fixed that is the ones that have a fix.
func Select(names []string, suite string, o scenarios.Options) (selected []*scenarios.Scenario, err error) {
	if suite = strings.ToLower(suite); suite != "quick" && suite != "full" {
		return nil, fmt.Errorf("--suite %q is not known; use quick or full", suite)
	}
	if len(names) == 0 {
		catalogue, err := scenarios.Catalogue()
		if err != nil {
			return nil, err
		}
		for _, s := range catalogue {
			if (suite == "full" || slices.Contains(s.Suites, suite)) && (s.HasFix || !o.Fixed) {
				names = append(names, s.Name)
			}
		}
	}
	for _, name := range names {
		s, err := scenarios.Load(name, o)
		if err != nil {
			return nil, err
		}
		selected = append(selected, s)
	}
	return selected, nil
}

// turn is one run of a suite.
type turn struct {
	scenario *scenarios.Scenario
	host     clusters.Host
	seed     int64
}

// turns returns this shard's runs, and a digest of all shards'. A scenario that names its own
// version runs once, not once for each host.
func (s Suite) turns() (turns []turn, plan string) {
	planned, digest := map[turn]bool{}, sha256.New()
	for _, host := range s.Hosts {
		for _, scenario := range s.Scenarios {
			for n := range s.Repeat {
				t := turn{scenario, host.For(scenario.Cluster), s.Seed + int64(n)}
				if planned[t] {
					continue
				}
				if len(planned)%s.Shards == s.Shard-1 {
					turns = append(turns, t)
				}
				planned[t] = true
				_, _ = fmt.Fprintln(digest, scenario.Name, t.host, s.Options)
			}
		}
	}
	return turns, fmt.Sprintf("%x", digest.Sum(nil)[:8])
}

// Run makes the runs in folders below dir, and tells each what became of it. The suite's reports
// are there from the start, with the runs to come as errors, so one that is killed cannot look whole.
func (s Suite) Run(ctx context.Context, runner *run.Runner, dir string, each func(reports.Entry)) (reports.Suite, error) {
	turns, plan := s.turns()
	record := reports.Suite{
		Started: time.Now().UTC().Truncate(time.Millisecond),
		Shard:   s.Shard, Shards: s.Shards, Seed: s.Seed, Plan: plan,
	}
	if remote := s.Hosts[0].Remote; remote != nil {
		record.Target = fmt.Sprintf("%.4x", sha256.Sum256([]byte(remote.String())))
	}
	for _, t := range turns {
		record.Entries = append(record.Entries, reports.Entry{
			Scenario: t.scenario.Name, Kafka: t.host.Kafka, Expected: describe(t.scenario.Expect), Status: reports.Errored, Detail: unfinished,
		})
	}
	if err := reports.WriteSuite(dir, record); err != nil {
		return record, err
	}
	writer := startWriter(func(s reports.Suite) error { return reports.RewriteSuite(dir, s, true) })
	for i := 0; i < len(turns) && ctx.Err() == nil; i++ {
		began, e := time.Now(), &record.Entries[i]
		s.runOne(ctx, runner, dir, turns[i], e)
		if e.Seconds = time.Since(began).Round(time.Millisecond).Seconds(); ctx.Err() == nil {
			each(*e)
		}
		if !writer.update(record) {
			break
		}
	}
	return record, writer.close()
}

const unfinished = "the suite stopped before this run had ended"

func (s Suite) runOne(ctx context.Context, runner *run.Runner, dir string, t turn, e *reports.Entry) {
	job, err := run.NewJob(t.scenario, s.Options, t.host, t.seed)
	if err != nil {
		e.Status, e.Detail = reports.Skipped, err.Error()
		return
	}
	name := t.scenario.Name
	if len(s.Hosts) > 1 {
		name += "-" + t.host.Kafka
	}
	if s.Repeat > 1 {
		name += fmt.Sprintf("-seed-%d", t.seed)
	}
	if name, err = run.NewFolder(dir, name); err == nil {
		e.Dir = filepath.Base(name)
		e.Result, err = runner.Run(ctx, job, name)
	}
	switch {
	case ctx.Err() != nil:
		HoldFailed(e, t.scenario.Expect.Verdict, unfinished)
	case err != nil:
		HoldFailed(e, t.scenario.Expect.Verdict, err.Error())
	default:
		Hold(e, t.scenario.Expect)
	}
}

// HoldFailed is Hold for a run that ended in an error. A violation that it had proved by then
// outranks that, unless a violation is the verdict that was expected.
func HoldFailed(e *reports.Entry, expected, why string) {
	e.Status, e.Detail = reports.Errored, why
	if e.Result != nil && e.Result.Verdict == checker.Violation && expected != checker.Violation {
		e.Status, e.Detail = reports.Unexpected, "the verdict is violation\n"+why
	}
}

// Hold gives an entry that has a result its status.
func Hold(e *reports.Entry, expect scenarios.Expect) {
	if e.Expected, e.Status, e.Detail = describe(expect), reports.AsExpected, differs(expect, e.Result); e.Detail != "" {
		e.Status = reports.Unexpected
	}
}

func describe(e scenarios.Expect) string {
	text := e.Verdict
	if len(e.Anomalies) > 0 {
		text += ": " + strings.Join(e.Anomalies, ", ")
	}
	if len(e.Shows) > 0 {
		text += ", showing " + strings.Join(e.Shows, ", ")
	}
	return text
}

// differs says how a result is not the one that is expected, or returns "".
func differs(e scenarios.Expect, r *checker.Result) string {
	var misses []string
	if r.Verdict != e.Verdict {
		misses = append(misses, "the verdict is "+r.Verdict)
	}
	require := func(kinds []string, allowed bool, as string) {
		for _, kind := range kinds {
			if !slices.ContainsFunc(r.Anomalies, func(a checker.Anomaly) bool { return a.Kind == kind && a.Allowed == allowed }) {
				misses = append(misses, kind+" is not reported as "+as)
			}
		}
	}
	require(e.Anomalies, false, "a violation")
	require(e.Shows, true, "allowed")
	return strings.Join(misses, "; ")
}

// ExitCode is 0 if every run did what was expected, and at least one was made. A wrong verdict
// outranks an error, and an error outranks a run that was inconclusive, or is missing or damaged.
func ExitCode(s reports.Suite) int {
	var ran, wrong, broken, undecided bool
	for _, e := range s.Entries {
		switch {
		case e.Status == reports.Skipped:
		case !e.Judged() && e.Incomplete:
			undecided = true
		case !e.Judged():
			broken = true
		case e.Status == reports.AsExpected:
			ran = true
		case e.Result != nil && e.Result.Verdict == checker.Inconclusive:
			undecided = true
		default:
			wrong = true
		}
	}
	switch {
	case wrong:
		return exit.Violation
	case broken:
		return exit.Broken
	case undecided || !ran:
		return exit.Inconclusive
	}
	return exit.Pass
}
