package hunt

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/internal/usecase/run"
	"github.com/ordeal-harness/ordeal/scenarios"
)

// Files are the names that a hunt's folder gets.
const Files = "hunt.json finding-* problem-* error current"

// maxErrors in a row end a hunt: the harness or the cluster is broken.
const maxErrors = 3

// Hunt is one search.
type Hunt struct {
	// Start is the first run, and gives the host and the seed.
	Start  *run.Job
	Runner *run.Runner
	Dir    string
	For    time.Duration
	// First ends the hunt at its first finding.
	First bool
}

// Run hunts until the time is up, which cuts a run short. The time to build a driver does not count.
// It returns no Bag if it could not begin.
func (h *Hunt) Run(ctx context.Context) (*Bag, error) {
	bag := &Bag{
		Version: 1, Scenario: h.Start.Scenario.Name, Cluster: h.Start.Host.Kind, Seed: h.Start.Seed,
		Findings: []*Finding{}, Problems: []*Problem{},
	}
	if err := claim(h.Dir); err != nil {
		return nil, err
	}
	err := bag.save(h.Dir)
	if err == nil {
		err = h.Start.Scenario.Workload.Prepare(ctx, h.Runner.Note)
	}
	if err != nil {
		return nil, errors.Join(err, os.Remove(filepath.Join(h.Dir, totalsFile)))
	}
	if err = h.search(ctx, bag); err == nil {
		bag.Finished = true
		err = bag.save(h.Dir)
	}
	if err != nil {
		bag.Finished, bag.Error = false, err.Error()
		_ = bag.save(h.Dir) // if this fails too, the file still says that the hunt has not finished
	}
	return bag, err
}

func (h *Hunt) search(outer context.Context, bag *Bag) error {
	began := time.Now()
	ctx, cancel := context.WithTimeout(outer, h.For)
	defer cancel()
	rng := rand.New(rand.NewPCG(uint64(h.Start.Seed), 0))
	plans, seen := newBreeder(h.Start.Scenario, h.Start.Host, rng), map[string]bool{}
	dir, failures := filepath.Join(h.Dir, "current"), 0
	defer os.RemoveAll(dir)
	for ctx.Err() == nil && (!h.First || len(bag.Findings) == 0) {
		job, err := plans.next()
		if err == nil {
			err = os.Mkdir(dir, 0o777)
		}
		if err != nil {
			return err
		}
		result, failure := h.Runner.Run(ctx, job, dir)
		bag.Seconds = time.Since(began).Round(time.Second).Seconds()
		if ctx.Err() != nil && failure != nil && len(run.Violations(result)) == 0 {
			break
		}
		fresh := 0
		for state := range states(dir, result) {
			if !seen[state] {
				seen[state], fresh = true, fresh+1
			}
		}
		if bag.States = len(seen); failure == nil && worthVarying(dir, result) {
			plans.keep(job.Scenario, fresh)
		}
		if failures++; failure == nil || ctx.Err() != nil {
			failures = 0
		}
		if err := errors.Join(h.file(bag, job.Scenario, result, failure, dir, fresh), bag.save(h.Dir)); err != nil {
			return err
		}
		if failures == maxErrors || failures > 0 && bag.Runs == 1 {
			return failure
		}
	}
	return nil
}

// worthVarying says whether a run went well. Under settings with a risk no run can pass, and those
// are the settings that a hunt is for.
func worthVarying(dir string, r *checker.Result) bool {
	if r.Verdict != checker.Inconclusive || len(r.Risks) == 0 {
		return r.Verdict == checker.Pass
	}
	p := problemOf(dir, r)
	return p == nil || p.Mended
}

// file counts a run, and keeps its folder if it is a new finding, the first error, or has a problem.
func (h *Hunt) file(bag *Bag, s *scenarios.Scenario, result *checker.Result, failure error, dir string, fresh int) error {
	var keep, fate string
	kinds := run.Violations(result)
	known := slices.IndexFunc(bag.Findings, func(f *Finding) bool {
		return !slices.ContainsFunc(kinds, func(kind string) bool { return !slices.Contains(f.Anomalies, kind) })
	})
	switch bag.Runs++; {
	case len(kinds) > 0 && known >= 0:
		bag.Findings[known].Runs++
		fate = strings.Join(kinds, ", ") + " again"
	case len(kinds) > 0:
		keep, fate = fmt.Sprintf("finding-%d-%s", len(bag.Findings)+1, kinds[0]), "FOUND "+strings.Join(kinds, ", ")
		bag.Findings = append(bag.Findings, &Finding{Anomalies: kinds, Dir: keep, Seconds: bag.Seconds, Runs: 1})
	case failure != nil:
		if bag.Errors, fate = bag.Errors+1, "error: "+failure.Error(); bag.Errors == 1 {
			keep = "error"
		}
	case result.Verdict == checker.Pass:
		bag.Passed, fate = bag.Passed+1, "pass"
	default:
		bag.Inconclusive, fate = bag.Inconclusive+1, "inconclusive: "+result.Reasons[0]
	}
	if failure == nil && keep == "" {
		keep = bag.noteProblem(problemOf(dir, result))
	}
	var faults []string
	for _, f := range s.Faults {
		faults = append(faults, f.Kind)
	}
	h.Runner.Note(fmt.Sprintf("run %d at %.0f s, %v, %d new states: %s", bag.Runs, bag.Seconds, faults, fresh, fate))
	if keep != "" {
		return os.Rename(dir, filepath.Join(h.Dir, keep))
	}
	return os.RemoveAll(dir)
}
