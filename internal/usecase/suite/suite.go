package suite

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/internal/usecase/run"
	"github.com/ordeal-harness/ordeal/scenarios"
)

// Suite is a list of runs to make.
type Suite struct {
	Scenarios []*scenarios.Scenario
	Options   scenarios.Options
	Hosts     []clusters.Host
	// FromCatalogue says that nobody named the scenarios, so one that does not apply to its client is skipped.
	FromCatalogue bool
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
		if job, err := s.newJob(plannedRun{scenario, s.Hosts[0], s.Seed}); err == nil {
			jobs = append(jobs, job)
		}
	}
	return jobs
}

// Size returns the number of this shard's runs.
func (s Suite) Size() int {
	runs, _ := s.plan()
	return len(runs)
}

// newJob plans a run, or says why it is skipped.
func (s Suite) newJob(p plannedRun) (*run.Job, error) {
	job, err := run.NewJob(p.scenario, s.Options, p.host, p.seed)
	if err == nil && s.FromCatalogue {
		err = checkPremises(job.Scenario)
	}
	return job, err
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
