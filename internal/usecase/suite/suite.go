package suite

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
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
	suite = strings.ToLower(suite)
	if suite != "quick" && suite != "full" {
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

// Jobs plans each scenario once, for the user to agree to. It leaves out those that will be skipped.
func (s Suite) Jobs() []*run.Job {
	var jobs []*run.Job
	for _, scenario := range s.Scenarios {
		if job, err := run.NewJob(scenario, s.Options, s.Hosts[0], s.Seed); err == nil {
			jobs = append(jobs, job)
		}
	}
	return jobs
}

// plannedRun is one run of a suite.
type plannedRun struct {
	scenario *scenarios.Scenario
	host     clusters.Host
	seed     int64
}

// plan returns this shard's runs, and a digest of all shards'. A scenario that names its own
// version runs once, not once for each host.
func (s Suite) plan() (runs []plannedRun, digest string) {
	planned := map[plannedRun]bool{}
	hash := sha256.New()
	for _, host := range s.Hosts {
		for _, scenario := range s.Scenarios {
			for n := range s.Repeat {
				p := plannedRun{scenario, host.For(scenario.Cluster), s.Seed + int64(n)}
				if planned[p] {
					continue
				}
				if len(planned)%s.Shards == s.Shard-1 {
					runs = append(runs, p)
				}
				planned[p] = true
				// Stored nights are compared by this digest, so its text must not change.
				_, _ = fmt.Fprintf(hash, "%s {%s %s %s %v} {%t %s %s}\n", scenario.Name,
					p.host.Kind, p.host.Kafka, p.host.Image, p.host.Remote,
					s.Options.Fixed, s.Options.Duration, s.Options.Client)
			}
		}
	}
	return runs, fmt.Sprintf("%x", hash.Sum(nil)[:8])
}

const unfinished = "the suite stopped before this run had ended"

// Run makes the runs in folders below dir, and tells done what became of each. The suite's reports
// are there from the start, with the runs to come as errors, so one that is killed cannot look complete.
func (s Suite) Run(
	ctx context.Context, runner *run.Runner, dir string, done func(reports.Entry),
) (reports.Suite, error) {
	runs, digest := s.plan()
	record := s.newRecord(runs, digest)
	if err := reports.WriteSuite(dir, record); err != nil {
		return record, err
	}
	writer := startWriter(func(s reports.Suite) error { return reports.RewriteSuite(dir, s, true) })
	for i := 0; i < len(runs) && ctx.Err() == nil; i++ {
		entry := &record.Entries[i]
		began := time.Now()
		s.runOne(ctx, runner, dir, runs[i], entry)
		entry.Seconds = time.Since(began).Round(time.Millisecond).Seconds()
		if ctx.Err() == nil {
			done(*entry)
		}
		if !writer.update(record) {
			break
		}
	}
	return record, writer.close()
}

// newRecord returns the record of a suite in which no run has ended yet.
func (s Suite) newRecord(runs []plannedRun, digest string) reports.Suite {
	record := reports.Suite{
		Started: time.Now().UTC().Truncate(time.Millisecond),
		Shard:   s.Shard,
		Shards:  s.Shards,
		Seed:    s.Seed,
		Plan:    digest,
	}
	if remote := s.Hosts[0].Remote; remote != nil {
		record.Target = fmt.Sprintf("%.4x", sha256.Sum256([]byte(remote.String())))
	}
	for _, p := range runs {
		record.Entries = append(record.Entries, reports.Entry{
			Scenario:        p.scenario.Name,
			Kafka:           p.host.Kafka,
			Expected:        describe(p.scenario.Expect),
			ExpectedVerdict: p.scenario.Expect.Verdict,
			Status:          reports.Errored,
			Detail:          unfinished,
		})
	}
	return record
}

func (s Suite) runOne(ctx context.Context, runner *run.Runner, dir string, p plannedRun, e *reports.Entry) {
	job, err := run.NewJob(p.scenario, s.Options, p.host, p.seed)
	if err != nil {
		e.Status = reports.Skipped
		e.Detail = err.Error()
		return
	}
	runDir, err := run.NewFolder(dir, s.folderName(p))
	if err == nil {
		e.Dir = filepath.Base(runDir)
		e.Result, err = runner.Run(ctx, job, runDir)
	}
	switch {
	case ctx.Err() != nil:
		MarkFailed(e, p.scenario.Expect.Verdict, unfinished)
	case err != nil:
		MarkFailed(e, p.scenario.Expect.Verdict, err.Error())
	default:
		Compare(e, p.scenario.Expect)
	}
}

func (s Suite) folderName(p plannedRun) string {
	name := p.scenario.Name
	if len(s.Hosts) > 1 {
		name += "-" + p.host.Kafka
	}
	if s.Repeat > 1 {
		name += fmt.Sprintf("-seed-%d", p.seed)
	}
	return name
}
