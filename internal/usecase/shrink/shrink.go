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
	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
	"github.com/ordeal-harness/ordeal/internal/usecase/run"
	"github.com/ordeal-harness/ordeal/internal/util/shell"
	"github.com/ordeal-harness/ordeal/nemesis"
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
	// Anomaly is the kind to keep. Aim chooses one if it is empty.
	Anomaly string

	runs, failures int
	// anySeed has each run take a seed of its own.
	anySeed bool
}

// Outcome is what shrinking came to.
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

// Aim says why the stored run has nothing to shrink, or returns nil.
func (s *Shrinker) Aim() error {
	kinds := run.Violations(s.Stored.Result)
	switch s.Anomaly = strings.ToLower(s.Anomaly); {
	case s.Stored.Result == nil:
		return fmt.Errorf("%s has no history, so there is nothing to shrink", s.Stored.Dir)
	case len(kinds) == 0:
		return fmt.Errorf("the verdict of %s is %s: it has no violation, so there is nothing to shrink", s.Stored.Dir, s.Stored.Result.Verdict)
	case s.Anomaly != "" && !slices.Contains(kinds, s.Anomaly):
		return fmt.Errorf("%s has no %s; it has %s", s.Stored.Dir, s.Anomaly, strings.Join(kinds, ", "))
	}
	s.Anomaly = cmp.Or(s.Anomaly, kinds[0])
	return nil
}

// Run writes scenario.yaml after each cut, so that a search that is interrupted leaves its work.
func (s *Shrinker) Run(outer context.Context) (*Outcome, error) {
	whole, err := s.unfold()
	if err != nil {
		return nil, err
	}
	ctx, abort := context.WithCancelCause(outer)
	defer abort(nil)
	deadline := time.Now().Add(s.For)
	finder := &search{
		reproduces: func(c *scenarios.Scenario) bool { return ctx.Err() == nil && s.reproduces(ctx, c, abort) },
		spent:      func() bool { return time.Now().After(deadline) },
		note: func(cut string, smaller *scenarios.Scenario) {
			s.Runner.Note("kept: " + cut)
			if _, err := s.save(smaller, "Shrinking did not finish, so how often this reproduces "+s.Anomaly+" is not measured."); err != nil {
				abort(err)
			}
		},
	}
	var best *scenarios.Scenario
	var hits int
	if finder.begin(whole) {
		s.anySeed = true // a scenario that needs no seed is the better report
		if again, _ := finder.try(whole, 2, finder.forgiven); again < 2 {
			s.anySeed = false
		}
		best, hits = finder.shrink()
	}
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
		return nil, exit.With(exit.Inconclusive, fmt.Errorf("%s does not reproduce often enough to be shrunk (%d runs), so no scenario was written", s.Anomaly, s.runs))
	}
	source, err := s.save(best, fmt.Sprintf("%s reproduces in %d of %d runs.", s.Anomaly, hits, finalTries))
	if err != nil {
		return nil, err
	}
	return &Outcome{
		Anomaly: s.Anomaly, Scenario: s.file(), FaultsBefore: len(whole.Faults), Faults: len(best.Faults),
		Reproduced: hits, Tries: finalTries, Flags: s.flags(), Runs: s.runs, source: string(source),
		next: s.howToRun("To run it from here") + " " + shell.Ordeal("", "run", s.file(), s.flags()...),
	}, nil
}

// unfold returns the stored run as a scenario in which each fault has its time, and each firing of a
// mix is a fault of its own.
func (s *Shrinker) unfold() (*scenarios.Scenario, error) {
	fired, err := firings(s.Stored.History())
	if err != nil {
		return nil, err
	}
	return s.Start.Scenario.Edit(func(c *scenarios.Scenario) {
		c.Faults, c.Expect = nil, scenarios.Expect{Verdict: checker.Violation, Anomalies: []string{s.Anomaly}}
		for i, planned := range s.Stored.Faults {
			add := func(f nemesis.Fault, at time.Duration) {
				f.At = new(min(at.Round(time.Millisecond), c.Duration-time.Millisecond))
				c.Faults = append(c.Faults, f)
			}
			if len(planned.Mix) == 0 && len(planned.Times) > 0 {
				add(planned.Fault, planned.Times[0])
			}
			for turn := 0; len(planned.Mix) > 0 && turn < len(fired[int64(i)]); turn++ {
				add(planned.Mix[turn%len(planned.Mix)], fired[int64(i)][turn])
			}
		}
		// A scenario has room for so many. The later ones are the likelier to come after the anomaly.
		slices.SortStableFunc(c.Faults, func(a, b nemesis.Fault) int { return cmp.Compare(*a.At, *b.At) })
		c.Faults = c.Faults[:min(len(c.Faults), 100)]
	})
}

// firings returns when each fault fired, from the start of the load.
func firings(path string) (map[int64][]time.Duration, error) {
	reader, err := history.Open(path)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	fired, began := map[int64][]time.Duration{}, time.Duration(0)
	for events, err := reader.Next(); err == nil; events, err = reader.Next() {
		for _, e := range events {
			if e.Type == history.Phase && reader.Text(e.Text) == history.PhaseLoad {
				began = e.Time
			} else if e.Type == history.FaultStart {
				fired[e.Value] = append(fired[e.Value], e.Time-began)
			}
		}
	}
	return fired, nil
}

func (s *Shrinker) reproduces(ctx context.Context, c *scenarios.Scenario, abort func(error)) bool {
	seed := s.Start.Seed
	if s.runs++; s.anySeed {
		seed += int64(s.runs)
	}
	job, err := run.NewJob(c, scenarios.Options{}, s.Start.Host, seed)
	if err != nil {
		return false
	}
	dir := filepath.Join(s.Dir, "current")
	var result *checker.Result
	if err = os.Mkdir(dir, 0o777); err == nil {
		result, err = s.Runner.Run(ctx, job, dir)
		err = errors.Join(err, os.RemoveAll(dir))
	}
	if s.failures++; err == nil {
		s.failures = 0
	} else if s.failures == maxErrors {
		abort(err)
	}
	found := slices.Contains(run.Violations(result), s.Anomaly)
	s.Runner.Note(fmt.Sprintf("run %d, %d faults in %s: %s%s", s.runs, len(c.Faults), c.Duration, map[bool]string{false: "no "}[found], s.Anomaly))
	return found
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

// howToRun opens a command. An external cluster's address and credentials are left to the user.
func (s *Shrinker) howToRun(where string) string {
	if s.Start.Host.Kind == clusters.External {
		return where + ", with --bootstrap and your cluster's other flags added:"
	}
	return where + ":"
}

// save writes a scenario under a heading and the command that runs it, and returns that text.
func (s *Shrinker) save(c *scenarios.Scenario, heading string) ([]byte, error) {
	command := shell.Ordeal(run.Directory(c), "run", "scenario.yaml", s.flags()...)
	headed, err := c.Edit(func(*scenarios.Scenario) {}, heading, s.howToRun("From this file's folder"), "", "  "+command)
	if err != nil {
		return nil, err
	}
	return headed.Source, os.WriteFile(s.file(), headed.Source, 0o666)
}
