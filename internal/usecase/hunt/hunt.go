package hunt

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/internal/usecase/run"
	"github.com/ordeal-harness/ordeal/reports"
)

// Files are the names that a hunt's folder gets.
const Files = "hunt.json index.html finding-* problem-* error current current-*"

// Hunt is one search.
type Hunt struct {
	// Start is the first run, and gives the host and the seed.
	Start *run.Job
	// Others are the same with each further client.
	Others []*run.Job
	// Source is the file or the name that its scenario was loaded from.
	Source string
	Runner *run.Runner
	Dir    string
	For    time.Duration
	// First ends the hunt at its first finding.
	First bool
}

// Run hunts until the time is up, which cuts a run short. The time to build a driver does not count.
// It returns no Summary if it could not begin.
func (h *Hunt) Run(ctx context.Context) (*Summary, error) {
	summary := h.newSummary()
	if err := reserve(h.Dir); err != nil {
		return nil, err
	}
	err := summary.save(h.Dir)
	for _, job := range h.starts() {
		if err == nil {
			err = job.Scenario.Workload.Prepare(ctx, h.Runner.Note)
		}
	}
	if err != nil {
		_ = os.Remove(run.IndexPath(h.Dir)) // It may not have been written.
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

func (h *Hunt) newSummary() *Summary {
	summary := &Summary{
		Version: 1, Scenario: h.Start.Scenario.Name, Cluster: h.Start.Host.Kind, Seed: h.Start.Seed,
		Source: h.Source, Flags: h.flags(), Claim: h.Start.Scenario.Claim,
		Started: time.Now().UTC().Truncate(time.Second),
		Faults:  []reports.HuntedFault{}, Findings: []*reports.Finding{}, Problems: []*reports.Problem{},
	}
	if _, err := os.Stat(h.Source); err == nil {
		summary.Directory, _ = os.Getwd() // Without it, the page's command only has to be typed in the right place.
	}
	return summary
}

func (h *Hunt) starts() []*run.Job { return append([]*run.Job{h.Start}, h.Others...) }

func (h *Hunt) clients() (names []string) {
	for _, job := range h.starts() {
		names = append(names, job.Options.Client)
	}
	return names
}

// flags returns those that choose the same cluster and clients.
func (h *Hunt) flags() []string {
	flags := h.Start.SetupFlags()
	if at := slices.Index(flags, "--client"); at >= 0 && len(h.Others) > 0 {
		flags[at+1] = strings.Join(h.clients(), ",")
	}
	return flags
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
