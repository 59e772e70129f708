package run

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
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

// Open reads a run folder's plan, and checks its history.
func Open(dir string) (*Stored, error) {
	plan, err := readPlan(dir)
	if err != nil {
		return nil, err
	}
	s := &Stored{Dir: dir, savedPlan: plan}
	if _, err := os.Stat(s.History()); errors.Is(err, fs.ErrNotExist) {
		return s, nil
	}
	// A violation that the run proved is still the one to look for, whatever became of its history.
	s.Result, err = Recheck(dir, reports.ReadResult(dir))
	if s.Result == nil {
		return nil, err
	}
	return s, nil
}

// History is the path of the history.
func (s *Stored) History() string { return filepath.Join(s.Dir, historyFile) }

// StoredJob plans a stored run again, and gets the user's consent to all that it would execute.
// What the request leaves open is as it was in that run.
func (r Request) StoredJob(ctx context.Context, stored *Stored) (*Job, error) {
	request, err := r.withRerunFlags(stored.Rerun)
	if err != nil {
		return nil, exit.With(exit.BadInput, err)
	}
	host, err := request.Host(ctx)
	if err != nil {
		return nil, err
	}
	job, err := stored.job(request.Options, host)
	if err != nil {
		return nil, exit.Usage("%s cannot be run again on this %s cluster: %w", stored.Dir, host.Kind, err)
	}
	if client, err := drivers.Parse(r.Client); err == nil && client.Driven() && !job.uses(client) {
		return nil, exit.Usage("--client would have no effect, since the %s of %s names its own clients; edit those",
			scenarioFile, stored.Dir)
	}
	untrusted := describePrograms(job.Scenario)
	if request.Image != r.Image {
		untrusted = slices.Insert(untrusted, 0, fmt.Sprintf("Kafka: the image %q", request.Image))
	}
	return job, r.Consent(untrusted, job)
}

// job fits the saved plan to a host. The plan is validated as a scenario would be.
func (s *Stored) job(o scenarios.Options, host clusters.Host) (*Job, error) {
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
		scenario.Faults = append(scenario.Faults, planned.Fault)
		mixed = append(mixed, planned.Mix...)
	}
	// A command hidden in a mix would run without being shown to the user.
	if slices.ContainsFunc(mixed, func(f nemesis.Fault) bool { return !f.Mixable() }) {
		return nil, errors.New("the plan's mix holds a fault that no mix draws")
	}
	if err := nemesis.Validate(slices.Concat(scenario.Faults, mixed), scenario.Setup()); err != nil || s.Partition < 0 {
		return nil, errors.Join(errors.New("the plan does not fit its scenario"), err)
	}
	job, err := NewJob(scenario, o, host, s.Seed)
	if err != nil {
		return nil, err
	}
	if _, err := nemesis.NewPlan(mixed, scenario.Setup(), job.Host, s.Seed); err != nil {
		return nil, err
	}
	job.Unverified = s.Unverified
	return job, s.restoreSchedule(job)
}

// restoreSchedule gives a job the saved times and draws of each fault that can run both then and now.
func (s *Stored) restoreSchedule(job *Job) error {
	job.plan.Partition = s.Partition
	for i, saved := range s.Faults {
		if slices.ContainsFunc(saved.Times, func(at time.Duration) bool { return at >= job.Scenario.Duration }) {
			return fmt.Errorf("the plan fires %s after the load has ended", saved.Kind)
		}
		planned := &job.plan.Faults[i]
		if planned.LeftOut == "" && saved.LeftOut == "" && (len(saved.Mix) > 0) == (len(planned.Mix) > 0) {
			planned.Times = saved.Times
			planned.Draw = saved.Draw
			planned.Mix = saved.Mix
		}
	}
	return nil
}
