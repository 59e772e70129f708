package run

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
	"github.com/ordeal-harness/ordeal/internal/util/plain"
	"github.com/ordeal-harness/ordeal/nemesis"
	"github.com/ordeal-harness/ordeal/reports"
	"github.com/ordeal-harness/ordeal/scenarios"
)

// Stored is a run folder. Anybody may have written it.
type Stored struct {
	Dir string
	// Result is nil if the run has no history.
	Result *checker.Result
	savedPlan
}

// InRunFolder says whether a file stands beside a plan.
func InRunFolder(path string) bool {
	target, err := filepath.EvalSymlinks(path)
	return err == nil && slices.ContainsFunc([]string{path, target}, func(file string) bool {
		_, err := os.Stat(filepath.Join(filepath.Dir(file), planFile))
		return err == nil
	})
}

// Open reads a run folder's plan, and judges its history.
func Open(dir string) (*Stored, error) {
	s := &Stored{Dir: dir}
	text, err := os.ReadFile(filepath.Join(dir, planFile))
	if err != nil {
		return nil, exit.Usage("%s is not a run folder: %w", dir, err)
	}
	if err := json.Unmarshal([]byte(plain.Decode(text)), &s.savedPlan); err != nil {
		return nil, exit.Usage("the %s of %s is damaged: %w", planFile, dir, err)
	}
	if s.Version != planVersion {
		return nil, exit.Usage("the %s of %s is of version %d, and this Ordeal reads version %d", planFile, dir, s.Version, planVersion)
	}
	if _, err := os.Stat(s.History()); errors.Is(err, fs.ErrNotExist) {
		return s, nil
	}
	// A violation that the run proved is still the one to look for, whatever became of its history.
	if s.Result, err = Rejudge(dir, reports.ReadResult(dir)); s.Result == nil {
		return s, err
	}
	return s, nil
}

// History is the path of the history.
func (s *Stored) History() string { return filepath.Join(s.Dir, historyFile) }

// Job returns the saved plan, fitted to a host.
func (s *Stored) Job(o scenarios.Options, h clusters.Host) (*Job, error) {
	scenario, err := scenarios.Load(filepath.Join(s.Dir, scenarioFile), o)
	if err != nil {
		return nil, err
	}
	if named, err := scenarios.Parse(s.Scenario+".yaml", scenario.Source, o); err == nil {
		scenario = named // one without a name had its file's
	}
	scenario.Faults = nil
	var mixed []nemesis.Fault
	for _, planned := range s.Faults {
		scenario.Faults, mixed = append(scenario.Faults, planned.Fault), append(mixed, planned.Mix...)
	}
	// A mix never deals a command, so one that has is not of Ordeal's making.
	if slices.ContainsFunc(mixed, func(f nemesis.Fault) bool { return f.Kind == "command" || f.Kind == "mix" }) {
		return nil, errors.New("the plan's mix holds a fault that no mix deals")
	}
	if err := nemesis.Validate(slices.Concat(scenario.Faults, mixed), scenario.Setup()); err != nil || s.Partition < 0 {
		return nil, errors.Join(errors.New("the plan does not fit its scenario"), err)
	}
	job, err := NewJob(scenario, o, h, s.Seed)
	if err != nil {
		return nil, err
	}
	if _, err := nemesis.NewPlan(mixed, scenario.Setup(), job.Host, s.Seed); err != nil {
		return nil, err
	}
	job.plan.Partition, job.Unverified = s.Partition, s.Unverified
	for i, saved := range s.Faults {
		if slices.ContainsFunc(saved.Times, func(at time.Duration) bool { return at >= scenario.Duration }) {
			return nil, fmt.Errorf("the plan fires %s after the load has ended", saved.Kind)
		}
		if now := &job.plan.Faults[i]; now.LeftOut == "" && saved.LeftOut == "" && (len(saved.Mix) > 0) == (len(now.Mix) > 0) {
			now.Times, now.Draw, now.Mix = saved.Times, saved.Draw, saved.Mix
		}
	}
	return job, nil
}

// Violations lists the kinds of anomaly that break a result's claim. The result may be nil.
func Violations(r *checker.Result) []string {
	kinds := []string{}
	if r == nil || r.Verdict != checker.Violation {
		return kinds
	}
	for _, a := range r.Anomalies {
		if !a.Allowed && (a.Kind != "unseen" || slices.Contains(r.Claim.Forbid, a.Kind)) {
			kinds = append(kinds, a.Kind)
		}
	}
	return kinds
}
