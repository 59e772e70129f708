package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/usecase/run"
	"github.com/ordeal-harness/ordeal/internal/util/nearest"
	"github.com/ordeal-harness/ordeal/scenarios"
)

// Files are the names that an audit's folder gets.
const Files = run.RunFiles + " audit.json " + changedDir

// changedDir is the folder of the second run.
const changedDir = "changed"

// Request is what the user asks for.
type Request struct {
	Producer, Consumer, Topic, Profile string
	Claim                              history.Claim
	// Client is empty for the library that the files' names point to.
	Client string
	// Imitate keeps to the built-in client.
	Imitate bool
	// Ignore names properties that cannot be modelled, and that the user knows not to matter.
	Ignore []string
	Habits
}

// Audit is a request whose files have been read.
type Audit struct {
	Request
	model  *model
	Report Report
}

// New reads the files. Every error is one of bad input.
func New(r Request) (*Audit, error) {
	r.Claim = history.Claim{Delivery: strings.ToLower(r.Claim.Delivery), Order: strings.ToLower(r.Claim.Order)}
	r.Commit, r.Processing = strings.ToLower(r.Commit), strings.ToLower(r.Processing)
	if err := checker.ValidateClaim(r.Claim); err != nil {
		return nil, fmt.Errorf("--%w", err)
	}
	switch {
	case !slices.Contains([]string{"", afterProcessing, beforeProcessing, "in-sink"}, r.Commit):
		return nil, fmt.Errorf("--commit %s is not known; use after-processing, before-processing or in-sink", nearest.Quote(r.Commit))
	case !slices.Contains([]string{"", "inline", "pool", "keyed-pool"}, r.Processing):
		return nil, fmt.Errorf("--processing %s is not known; use inline, pool or keyed-pool", nearest.Quote(r.Processing))
	case r.Commit == "in-sink" && cmp.Or(r.Processing, "inline") != "inline":
		return nil, errors.New("--commit in-sink stores each offset with its effect, which a pool cannot do in order")
	case r.Replicas < 0 || r.Replicas > 5:
		return nil, errors.New("--replicas must be from 1 to 5")
	}
	s, err := r.read()
	if err != nil {
		return nil, err
	}
	a := &Audit{Request: r}
	if a.model, err = s.resolve(); err != nil {
		return nil, err
	}
	a.describe()
	return a, nil
}

func (r Request) read() (s setup, err error) {
	s = setup{Habits: r.Habits, versioned: strings.Contains(r.Client, "@")}
	if s.producer, err = readFile(r.Producer, producer, r.Profile); err != nil {
		return s, err
	}
	if s.consumer, err = readFile(r.Consumer, consumer, r.Profile); err != nil {
		return s, err
	}
	if s.topic, err = readFile(r.Topic, topic, r.Profile); err != nil {
		return s, err
	}
	if p, c := s.producer, s.consumer; !p.hasOwn() && !c.hasOwn() && (p.hasOthers() || c.hasOthers()) {
		return s, errors.New("neither file has a property of its own role, and one has the other role's; are --producer and --consumer swapped?")
	}
	files, library := []*file{s.producer, s.consumer}, drivers.Java
	for _, f := range files {
		if _, found := f.spelt[drivers.Librdkafka]; found {
			library = drivers.Librdkafka
		}
	}
	if s.client, err = drivers.Parse(cmp.Or(r.Client, library)); err != nil {
		return s, err
	}
	for _, f := range files {
		other := map[string]string{drivers.Java: drivers.Librdkafka, drivers.Librdkafka: drivers.Java}[s.client.Name()]
		if p, found := f.spelt[other]; found {
			return s, p.Errorf("only %s has this name, and the client is %s; give --client %[1]s, or use the other's name", other, s.client.Name())
		}
	}
	return s, nil
}

// job returns a run of a model with its real library, or with the imitation and the reason for that.
func (a *Audit) job(ctx context.Context, m *model, s *schedule, h clusters.Host, seed int64, note func(string)) (_ *run.Job, imitated string, err error) {
	plan := func(client drivers.Client) (*run.Job, error) {
		scenario, err := m.scenario(a.Claim, s, client)
		if err != nil {
			return nil, err
		}
		return run.NewJob(scenario, scenarios.Options{}, h, seed)
	}
	imitated = "--imitate was given"
	if !a.Imitate {
		job, err := plan(m.client)
		if err == nil {
			if err = job.Scenario.Workload.Prepare(ctx, note); err != nil && (m.versioned || ctx.Err() != nil) {
				return nil, "", err
			}
		}
		if err == nil {
			return job, "", nil
		}
		imitated, _, _ = strings.Cut(err.Error(), "\n")
	}
	job, err := plan(drivers.BuiltIn)
	return job, strings.TrimSuffix(imitated, ":"), err
}

// Run makes the runs in dir. It returns the result of the settings as they were given, if there is one.
func (a *Audit) Run(ctx context.Context, runner *run.Runner, h clusters.Host, seed int64, dir string) (*checker.Result, error) {
	faults := a.model.faults(h)
	job, imitated, err := a.job(ctx, a.model, faults, h, seed, runner.Note)
	if err != nil {
		return nil, err
	}
	a.Report.Imitated = imitated
	job.Unverified = a.doubts(job)
	result, err := runner.Run(ctx, job, dir)
	if result == nil || err != nil {
		return result, err
	}
	if a.Report.Held, err = a.held(dir, job.Unverified); err != nil {
		return result, err
	}
	if changes, changed := a.model.smallestChange(a.Claim); changed != nil && result.Verdict != checker.Pass {
		a.Report.Change = changes
		if result.Verdict == checker.Violation {
			err = a.prove(ctx, runner, changed, faults, job, filepath.Join(dir, changedDir))
		}
	}
	return result, errors.Join(err, a.Report.save(dir))
}

// prove runs the changed settings under the same faults.
func (a *Audit) prove(ctx context.Context, runner *run.Runner, changed *model, faults *schedule, first *run.Job, dir string) error {
	same := *faults
	same.faults = slices.DeleteFunc(slices.Clone(faults.faults), func(f keys) bool { return f["kind"] == "add-partitions" && !changed.AddPartitions })
	job, _, err := a.job(ctx, changed, &same, first.Host, first.Seed, runner.Note)
	if err == nil {
		err = os.Mkdir(dir, 0o777)
	}
	if err != nil {
		return err
	}
	runner.Note("running again with the smallest change")
	result, err := runner.Run(ctx, job, dir)
	if result != nil {
		a.Report.Proof = &Proof{Verdict: result.Verdict, Anomalies: run.Violations(result), Reasons: result.Reasons, Dir: changedDir}
	}
	return err
}
