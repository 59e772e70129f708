package shrink

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
	"github.com/ordeal-harness/ordeal/internal/usecase/run"
	"github.com/ordeal-harness/ordeal/internal/util/shell"
	"github.com/ordeal-harness/ordeal/scenarios"
)

// Files are the names that the folder gets.
const Files = "scenario.yaml current"

// maxErrors in a row end the search: the harness or the cluster is broken.
const maxErrors = 3

// Shrinker shrinks one stored run.
type Shrinker struct {
	Stored *run.Stored
	// Start is that run, planned again.
	Start  *run.Job
	Runner *run.Runner
	Dir    string
	For    time.Duration
	// Anomaly is the kind to keep. ChooseAnomaly chooses one if it is empty.
	Anomaly string

	runs, errorsInARow int
	// anySeed has each run take a seed of its own.
	anySeed bool
}

// Outcome is the result of shrinking.
type Outcome struct {
	Anomaly      string `json:"anomaly"`
	Scenario     string `json:"scenario"`
	FaultsBefore int    `json:"faults_before"`
	Faults       int    `json:"faults"`
	// Reproduced of Tries runs of the scenario had the anomaly, with these Flags.
	Reproduced int      `json:"reproduced"`
	Tries      int      `json:"tries"`
	Flags      []string `json:"flags"`
	// Runs counts all that shrinking took.
	Runs int `json:"runs"`
	// source is the scenario, and next says how to run it from the working directory.
	source, next string
}

// Text shows the scenario.
func (o *Outcome) Text() string {
	return fmt.Sprintf("%s\n%d faults became %d, in %d runs. The scenario is in %s\n%s",
		o.source, o.FaultsBefore, o.Faults, o.Runs, o.Scenario, o.next)
}

// ChooseAnomaly chooses the anomaly to keep. It returns an error if the stored run has nothing to shrink.
func (s *Shrinker) ChooseAnomaly() error {
	kinds := run.Violations(s.Stored.Result)
	s.Anomaly = strings.ToLower(s.Anomaly)
	switch {
	case s.Stored.Result == nil:
		return fmt.Errorf("%s has no history, so there is nothing to shrink", s.Stored.Dir)
	case len(kinds) == 0:
		return fmt.Errorf("the verdict of %s is %s: it has no violation, so there is nothing to shrink",
			s.Stored.Dir, s.Stored.Result.Verdict)
	case s.Anomaly != "" && !slices.Contains(kinds, s.Anomaly):
		return fmt.Errorf("%s has no %s; it has %s", s.Stored.Dir, s.Anomaly, strings.Join(kinds, ", "))
	}
	s.Anomaly = cmp.Or(s.Anomaly, kinds[0])
	return nil
}

// Run writes scenario.yaml after each cut, so that a search that is interrupted leaves its work.
func (s *Shrinker) Run(ctx context.Context) (*Outcome, error) {
	original, err := s.asFired()
	if err != nil {
		return nil, err
	}
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	best, hits := s.search(ctx, original, abort)
	switch {
	case ctx.Err() != nil:
		if _, err := os.Stat(s.file()); err == nil {
			s.Runner.Note("the smallest scenario so far is in " + s.file())
		}
		return nil, context.Cause(ctx)
	case best == nil:
		if err := os.RemoveAll(s.file()); err != nil {
			return nil, err
		}
		return nil, exit.With(exit.Inconclusive, fmt.Errorf(
			"%s does not reproduce often enough to be shrunk (%d runs), so no scenario was written", s.Anomaly, s.runs))
	}
	source, err := s.save(best, fmt.Sprintf("%s reproduces in %d of %d runs.", s.Anomaly, hits, finalTries))
	if err != nil {
		return nil, err
	}
	return &Outcome{
		Anomaly: s.Anomaly, Scenario: s.file(), FaultsBefore: len(original.Faults), Faults: len(best.Faults),
		Reproduced: hits, Tries: finalTries, Flags: s.flags(), Runs: s.runs, source: string(source),
		next: s.howToRun("To run it from here") + " " + shell.Ordeal("", "run", s.file(), s.flags()...),
	}, nil
}

// search returns nil if the original does not reproduce.
func (s *Shrinker) search(
	ctx context.Context, original *scenarios.Scenario, abort func(error),
) (best *scenarios.Scenario, hits int) {
	deadline := time.Now().Add(s.For)
	finder := &search{
		reproduces: func(c *scenarios.Scenario) bool { return ctx.Err() == nil && s.reproduces(ctx, c, abort) },
		outOfTime:  func() bool { return time.Now().After(deadline) },
		onCut: func(cut string, smaller *scenarios.Scenario) {
			s.Runner.Note("kept: " + cut)
			heading := "Shrinking did not finish, so how often this reproduces " + s.Anomaly + " is not measured."
			if _, err := s.save(smaller, heading); err != nil {
				abort(err)
			}
		},
	}
	if !finder.begin(original) {
		return nil, 0
	}
	// A scenario that needs no seed is the better report, so try without one.
	s.anySeed = true
	if hits, _ := finder.try(original, 2, finder.allowedMisses); hits < 2 {
		s.anySeed = false
	}
	return finder.shrink()
}

func (s *Shrinker) reproduces(ctx context.Context, c *scenarios.Scenario, abort func(error)) bool {
	s.runs++
	seed := s.Start.Seed
	if s.anySeed {
		seed += int64(s.runs)
	}
	job, err := run.NewJob(c, scenarios.Options{}, s.Start.Host, seed)
	if err != nil {
		return false
	}
	result, err := s.runOnce(ctx, job)
	s.errorsInARow++
	if err == nil {
		s.errorsInARow = 0
	} else if s.errorsInARow == maxErrors || run.IsUnusable(err) {
		abort(err)
	}
	found := slices.Contains(run.Violations(result), s.Anomaly)
	outcome := s.Anomaly
	if !found {
		outcome = "no " + outcome
	}
	s.Runner.Note(fmt.Sprintf("run %d, %d faults in %s: %s", s.runs, len(c.Faults), c.Duration, outcome))
	return found
}

// runOnce leaves no folder behind.
func (s *Shrinker) runOnce(ctx context.Context, job *run.Job) (*checker.Result, error) {
	dir := filepath.Join(s.Dir, "current")
	if err := os.Mkdir(dir, 0o777); err != nil {
		return nil, err
	}
	result, err := s.Runner.Run(ctx, job, dir)
	return result, errors.Join(err, os.RemoveAll(dir))
}

func (s *Shrinker) file() string { return filepath.Join(s.Dir, "scenario.yaml") }

// flags are those that the shrunk scenario must be run with.
func (s *Shrinker) flags() []string {
	flags := run.HostFlags(s.Start.Host)
	if !s.anySeed {
		flags = append(flags, "--seed", fmt.Sprint(s.Start.Seed))
	}
	return flags
}

// howToRun introduces a command. A shared cluster's address and credentials are left to the user.
func (s *Shrinker) howToRun(where string) string {
	if s.Start.Host.Shared() {
		return where + ", with --bootstrap and your cluster's other flags added:"
	}
	return where + ":"
}

// save writes a scenario under a heading and the command that runs it, and returns that text.
func (s *Shrinker) save(c *scenarios.Scenario, heading string) ([]byte, error) {
	command := shell.Ordeal(run.Directory(c), "run", "scenario.yaml", s.flags()...)
	comment := []string{heading, s.howToRun("From this file's folder"), "", "  " + command}
	headed, err := c.Edit(func(*scenarios.Scenario) {}, comment...)
	if err != nil {
		return nil, err
	}
	return headed.Source, os.WriteFile(s.file(), headed.Source, 0o666)
}
