package run

import (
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

const (
	// reuseTimeout is how long a used cluster gets to show that it is healthy.
	reuseTimeout = 20 * time.Second
	logsTimeout  = 30 * time.Second
)

// Runner runs jobs one after another, and keeps a healthy cluster for the next that can use it.
type Runner struct {
	// Note is told of slow steps, Fault of each firing, and Status of how far a run is.
	Note, Fault, Status func(string)
	// Credentials reach an external cluster. The secrets among them are masked in all that a run writes.
	Credentials []secret.Text

	cluster *clusters.Cluster
	// topics are those that the last run left on the cluster.
	topics []string
	// reminder tells of the repairs that dead runs owe, before the first job.
	reminder sync.Once
	precheck conformance.Precheck
}

// Close removes the cluster, if there is one.
func (r *Runner) Close() error {
	if r.cluster == nil {
		return nil
	}
	err := r.cluster.Close()
	r.cluster = nil
	r.topics = nil
	return err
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
	secrets, err := job.secrets(r.Credentials)
	if err != nil {
		return nil, err
	}
	result, err := r.run(ctx, job, dir, secrets)
	return result, masked(err, secrets)
}

func (r *Runner) run(ctx context.Context, job *Job, dir string, secrets *secret.Set) (*checker.Result, error) {
	if err := job.save(dir); err != nil {
		return nil, fmt.Errorf("save the plan: %w", err)
	}
	r.reminder.Do(func() {
		for _, repair := range leftovers.PendingRepairs(false) {
			r.Note(leftovers.Reminder(repair))
		}
	})
	if err := job.Scenario.Workload.Prepare(ctx, r.Note); err != nil {
		return nil, err
	}
	if err := r.precheck.Run(ctx, job.Scenario.Workload.DriverUses(), r.Note); err != nil {
		return nil, err
	}
	began := time.Now()
	if err := r.provideCluster(ctx, job); err != nil {
		return nil, err
	}
	r.topics = job.Scenario.Workload.Topics(newTopicName(job.Host))

	rec := &recording{
		job: job, dir: dir, cluster: r.cluster, topics: r.topics, secrets: secrets,
		logFault: r.Fault, status: r.Status,
	}
	if err := rec.createHistory(); err != nil {
		return nil, err
	}
	reusable, err := rec.record(ctx)
	r.saveLogs(ctx, dir, began)
	if !reusable {
		err = errors.Join(err, r.Close())
	}

	r.Status(job.Scenario.Name + ": checking the history")
	result, checkErr := Check(checker.Options{}, filepath.Join(dir, historyFile))
	if checkErr != nil {
		return nil, errors.Join(err, exit.With(exit.Broken, checkErr))
	}
	// `ordeal report` may have written reports of the first part of the history meanwhile.
	return result, errors.Join(err, reports.RewriteRun(dir, result))
}

// provideCluster makes r.cluster one that the job can run on.
func (r *Runner) provideCluster(ctx context.Context, job *Job) error {
	needs := job.plan.Needs()
	needs.Note = r.Note
	if r.cluster != nil && r.cluster.Reusable(job.Host, job.Scenario.Cluster, needs) && r.resetCluster(ctx) == nil {
		return nil
	}
	if err := r.Close(); err != nil {
		return err
	}
	r.Status(fmt.Sprintf("%s: starting the %s cluster", job.Scenario.Name, job.Host.Kind))
	var err error
	r.cluster, err = clusters.Start(ctx, job.Host, job.Scenario.Cluster, needs)
	return err
}

// resetCluster readies the last run's cluster for the next.
func (r *Runner) resetCluster(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, reuseTimeout)
	defer cancel()
	if err := r.cluster.DeleteTopics(ctx, r.topics); err != nil {
		return err
	}
	return r.cluster.AwaitHealthy(ctx, reuseTimeout)
}

// saveLogs works after an interrupt too, when the logs may be all that explains a run.
func (r *Runner) saveLogs(ctx context.Context, dir string, since time.Time) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), logsTimeout)
	defer cancel()
	if err := r.cluster.SaveLogs(ctx, filepath.Join(dir, logsDir), since); err != nil {
		r.Note("the nodes' logs are incomplete: " + err.Error())
	}
}
