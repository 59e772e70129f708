package hunt

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/ordeal-harness/ordeal/internal/usecase/run"
)

// maxErrors in a row end a hunt: the harness or the cluster is broken.
const maxErrors = 3

// search is a hunt under way. It goes in rounds of runs that are made side by side, and takes in their results in the
// order in which they were drawn. So the next round does not depend on which run ended first.
type search struct {
	*Hunt
	summary      *Summary
	planner      *planner
	began        time.Time
	errorsInARow int
}

func newSearch(h *Hunt, summary *Summary) *search {
	planner := newPlanner(h.Start, h.Runner.Limits, h.clients()[1:]...)
	return &search{Hunt: h, summary: summary, planner: planner, began: time.Now()}
}

func (s *search) run(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, s.For)
	defer cancel()
	for ctx.Err() == nil && !s.satisfied() {
		draws, err := s.planner.round()
		if err != nil {
			return err
		}
		if err := s.runRound(ctx, draws); err != nil {
			return err
		}
	}
	return nil
}

func (s *search) satisfied() bool { return s.First && len(s.summary.Findings) > 0 }

func (s *search) runRound(ctx context.Context, draws []draw) error {
	var tasks []run.Task
	for i, d := range draws {
		dir := filepath.Join(s.Dir, "current")
		if i > 0 {
			dir += fmt.Sprint("-", i+1)
		}
		if err := os.Mkdir(dir, 0o777); err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		tasks = append(tasks, run.Task{Job: d.Job, Folder: func() (string, error) { return dir, nil }})
	}
	outcomes := make([]*run.Outcome, len(draws))
	failure := s.Runner.RunAll(ctx, tasks, func(o run.Outcome) bool {
		outcomes[o.Index] = &o
		return true
	})
	s.summary.Seconds = time.Since(s.began).Round(time.Second).Seconds()
	for i, o := range outcomes {
		if o == nil || cutShort(*o) || s.satisfied() {
			continue
		}
		// The rest of the round is still taken in after an error, since it may hold a finding.
		if err := s.takeIn(draws[i], *o); failure == nil {
			failure = err
		}
	}
	return failure
}

// cutShort says that a run was stopped before it had shown anything.
func cutShort(o run.Outcome) bool {
	return o.Stopped && o.Err != nil && len(run.Violations(o.Result)) == 0
}

// takeIn adds a run to the coverage, the corpus and the summary. Its error ends the hunt.
func (s *search) takeIn(d draw, o run.Outcome) error {
	a := attempt{scenario: d.Scenario, dir: o.Dir, result: o.Result, err: o.Err}
	if len(s.Others) > 0 {
		a.client = d.Options.Client
	}
	a.newStates = s.planner.learn(d, states(a.dir, a.result), a.err == nil && worthMutating(a.result))

	s.errorsInARow++
	if a.err == nil || o.Stopped {
		s.errorsInARow = 0
	}
	if err := errors.Join(s.record(s.summary, a), s.summary.save(s.Dir)); err != nil {
		return err
	}
	if s.errorsInARow == maxErrors || s.errorsInARow > 0 && s.summary.Runs == 1 {
		return a.err
	}
	return nil
}
