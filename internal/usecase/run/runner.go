package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/internal/usecase/conformance"
	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
	"github.com/ordeal-harness/ordeal/internal/util/leftovers"
	"github.com/ordeal-harness/ordeal/internal/util/secret"
	"github.com/ordeal-harness/ordeal/reports"
)

const logsTimeout = 30 * time.Second

// Runner runs jobs, and keeps healthy clusters for the next that can use them. Its methods are for one goroutine.
type Runner struct {
	// Note is told of slow steps, Fault of each firing, and Status of how far the runs are.
	Note, Fault, Status func(string)
	// Credentials reach an external cluster. The secrets among them are masked in all that a run writes.
	Credentials []secret.Text
	Limits      Limits

	schedule schedule
	// reminder tells of the repairs that dead runs owe, before the first job.
	reminder sync.Once
	// preparing is held while drivers are built and checked, and starting while a cluster starts. So each driver is
	// built once, and each image is pulled once.
	preparing, starting sync.Mutex
	precheck            conformance.Precheck
}

// Close removes the clusters.
func (r *Runner) Close() error {
	var failures []error
	for _, slot := range r.schedule.slots {
		failures = append(failures, slot.cluster.close())
	}
	r.schedule.slots = nil
	return errors.Join(failures...)
}

// RunOnce runs one job in out, or in a new folder if that is empty, logs each fault, and removes the
// cluster. Its result is as [Runner.Run]'s.
func (r Request) RunOnce(ctx context.Context, job *Job, out string) (result *checker.Result, dir string, err error) {
	dir, err = Folder(out, job.Scenario.Name, RunFiles)
	if err != nil {
		return nil, "", err
	}
	runner := r.Runner()
	runner.Fault = r.Note
	result, err = runner.Run(ctx, job, dir)
	return result, dir, errors.Join(err, runner.Close())
}

// Run runs a job in dir. It returns a result whenever a history was begun, even beside an error.
func (r *Runner) Run(ctx context.Context, job *Job, dir string) (*checker.Result, error) {
	outcome := Outcome{Err: cmp.Or(ctx.Err(), context.Canceled)} // unless it begins
	task := Task{Job: job, Folder: func() (string, error) { return dir, nil }}
	err := r.RunAll(ctx, []Task{task}, func(o Outcome) bool {
		outcome = o
		return true
	})
	if errors.Is(err, outcome.Err) {
		return outcome.Result, err
	}
	return outcome.Result, errors.Join(outcome.Err, err)
}

func (r *Runner) runTurn(ctx context.Context, t turn) Outcome {
	dir, err := t.Folder()
	if err != nil {
		return Outcome{Err: err}
	}
	secrets, err := t.Job.secrets(r.Credentials)
	if err != nil {
		return Outcome{Dir: dir, Err: err}
	}
	result, err := r.run(ctx, t, dir, secrets)
	return Outcome{Dir: dir, Result: result, Err: masked(err, secrets)}
}

func (r *Runner) run(ctx context.Context, t turn, dir string, secrets *secret.Set) (*checker.Result, error) {
	if err := t.Job.save(dir); err != nil {
		return nil, fmt.Errorf("save the plan: %w", err)
	}
	if err := r.prepare(ctx, t.Job); err != nil {
		return nil, err
	}
	began := time.Now()
	cluster, release, err := r.acquire(ctx, t)
	if err != nil {
		t.leave(false)
		return nil, err
	}
	rec := &recording{
		job: t.Job, dir: dir, cluster: cluster, topics: t.Job.Scenario.Workload.Topics(newTopicName(t.Job.Host)),
		secrets: secrets, logFault: r.Fault, status: t.status, started: t.started,
	}
	if err := rec.createHistory(); err != nil {
		return nil, errors.Join(err, release(nil, true))
	}
	reusable, err := rec.record(ctx)
	r.saveLogs(ctx, cluster, dir, began)
	err = errors.Join(err, release(rec.topics, reusable))

	t.status(t.Job.Scenario.Name + ": checking the history")
	result, checkErr := Check(checker.Options{}, filepath.Join(dir, historyFile))
	if checkErr != nil {
		return nil, errors.Join(err, exit.With(exit.Broken, checkErr))
	}
	// `ordeal report` may have written reports of the first part of the history meanwhile.
	return result, errors.Join(err, reports.RewriteRun(dir, result))
}

// prepare builds the job's drivers, and checks the user's own.
func (r *Runner) prepare(ctx context.Context, job *Job) error {
	r.reminder.Do(func() {
		for _, repair := range leftovers.PendingRepairs(false) {
			r.Note(leftovers.Reminder(repair))
		}
	})
	r.preparing.Lock()
	defer r.preparing.Unlock()
	if err := job.Scenario.Workload.Prepare(ctx, r.Note); err != nil {
		return err
	}
	return r.precheck.Run(ctx, job.Scenario.Workload.DriverUses(), r.Note)
}

// releaseFunc ends a run's use of its cluster. It takes the topics that the run has left there.
type releaseFunc func(topics []string, sound bool) error

// acquire returns the cluster of the turn's slot, or a view of it if other runs may be there too.
func (r *Runner) acquire(ctx context.Context, t turn) (*clusters.Cluster, releaseFunc, error) {
	cluster, err := t.slot.cluster.get(ctx, func() (*clusters.Cluster, error) {
		r.starting.Lock()
		defer r.starting.Unlock()
		config := t.slot.config
		config.Options.Note = r.Note
		t.status(fmt.Sprintf("%s: starting the %s cluster", t.Job.Scenario.Name, config.Host.Kind))
		cluster, err := clusters.Start(ctx, config.Host, config.Spec, config.Options)
		if _, unsupported := errors.AsType[*clusters.UnsupportedError](err); unsupported {
			err = exit.With(exit.BadInput, err)
		}
		return cluster, err
	})
	if err == nil && t.shares {
		cluster, err = cluster.Share()
	}
	release := func(topics []string, sound bool) (err error) {
		if t.shares {
			err = cluster.Close()
		}
		if sound { // otherwise the cluster is removed, and a fixed name among the topics may be somebody else's
			t.slot.cluster.leaveTopics(topics)
		}
		t.leave(sound)
		return err
	}
	return cluster, release, err
}

// saveLogs works after an interrupt too, when the logs may be all that explains a run.
func (r *Runner) saveLogs(ctx context.Context, cluster *clusters.Cluster, dir string, since time.Time) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), logsTimeout)
	defer cancel()
	if err := cluster.SaveLogs(ctx, filepath.Join(dir, logsDir), since); err != nil {
		r.Note("the nodes' logs are incomplete: " + err.Error())
	}
}
