package hunt

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/internal/usecase/run"
)

// Files are the names that a hunt's folder gets.
const Files = "hunt.json finding-* problem-* error current current-*"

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
// It returns no Summary if it could not begin.
func (h *Hunt) Run(ctx context.Context) (*Summary, error) {
	summary := &Summary{
		Version: 1, Scenario: h.Start.Scenario.Name, Cluster: h.Start.Host.Kind, Seed: h.Start.Seed,
		Findings: []*Finding{}, Problems: []*Problem{},
	}
	if err := reserve(h.Dir); err != nil {
		return nil, err
	}
	err := summary.save(h.Dir)
	if err == nil {
		err = h.Start.Scenario.Workload.Prepare(ctx, h.Runner.Note)
	}
	if err != nil {
		return nil, errors.Join(err, os.Remove(filepath.Join(h.Dir, summaryFile)))
	}
	err = newSearch(h, summary).run(ctx)
	if err == nil {
		summary.Finished = true
		err = summary.save(h.Dir)
	}
	if err != nil {
		summary.Finished = false
		summary.Error = err.Error()
		_ = summary.save(h.Dir) // If this fails too, the file still says that the hunt has not finished.
	}
	return summary, err
}

// worthMutating reports whether a run went well. That includes an inconclusive run under settings with a risk: no
// run can pass under those, and they are the settings that a hunt is for.
func worthMutating(r *checker.Result) bool {
	if r.Verdict != checker.Inconclusive || len(r.Risks) == 0 {
		return r.Verdict == checker.Pass
	}
	p := problemOf(r)
	return p == nil || p.Recovered
}
