package run

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
	"github.com/ordeal-harness/ordeal/internal/util/owner"
	"github.com/ordeal-harness/ordeal/internal/util/secret"
	"github.com/ordeal-harness/ordeal/reports"
)

const (
	// reuseTimeout is how long a used cluster gets to prove itself healthy.
	reuseTimeout = 20 * time.Second
	logsTimeout  = 30 * time.Second
	historyFile  = "history.ordeal"
	topicPrefix  = "ordeal-"
)

// Runner runs jobs one after another, and keeps a healthy cluster for the next that can use it.
type Runner struct {
	// Note is told of slow steps, Fault of each firing, and Status of how far a run is.
	Note, Fault, Status func(string)
	// Given is what the user's flags and their files hold. Its secrets are masked too.
	Given []secret.Text

	// secrets are those of the run that is under way.
	secrets *secret.Set
	cluster *clusters.Cluster
	// topics are those that the last run left on it.
	topics []string
	// swept clears up after dead runs, before the first job.
	swept sync.Once
}

// Close removes the cluster, if there is one.
func (r *Runner) Close() error {
	c := r.cluster
	if r.cluster, r.topics = nil, nil; c == nil {
		return nil
	}
	return c.Close()
}

// Run runs a job in dir. It returns a result whenever a history was begun, even beside an error.
func (r *Runner) Run(ctx context.Context, job *Job, dir string) (result *checker.Result, err error) {
	if r.secrets, err = job.Secrets(r.Given); err != nil {
		return nil, err
	}
	if result, err = r.run(ctx, job, dir); err != nil {
		err = maskedError{err, r.secrets}
	}
	return result, err
}

func (r *Runner) run(ctx context.Context, job *Job, dir string) (*checker.Result, error) {
	if err := job.save(dir); err != nil {
		return nil, fmt.Errorf("save the plan: %w", err)
	}
	r.swept.Do(func() {
		for _, repair := range owner.OwedRepairs(false) {
			r.Note(owner.Reminder(repair))
		}
	})
	if err := job.Scenario.Workload.Prepare(ctx, r.Note); err != nil {
		return nil, err
	}
	began := time.Now()
	if err := r.provide(ctx, job); err != nil {
		return nil, err
	}
	topic := topicPrefix + strings.ToLower(rand.Text()[:6])
	if job.Host.Kind == clusters.External { // there the name must be nobody else's
		topic += strings.ToLower(rand.Text()[:10])
	}
	r.topics = job.Scenario.Workload.Topics(topic)
	w, err := history.Create(filepath.Join(dir, historyFile), r.header(job, topic))
	if err != nil {
		return nil, err
	}
	t := &trial{Runner: r, Job: job, dir: dir, history: w}
	sound, err := t.conduct(ctx)
	err = errors.Join(err, w.Close())

	saving, cancel := context.WithTimeout(context.WithoutCancel(ctx), logsTimeout)
	defer cancel()
	if logsErr := r.cluster.SaveLogs(saving, filepath.Join(dir, "logs"), began); logsErr != nil {
		r.Note("the nodes' logs are incomplete: " + logsErr.Error())
	}
	if !sound {
		err = errors.Join(err, r.Close())
	}
	r.Status(job.Scenario.Name + ": checking the history")
	result, checkErr := Check(checker.Options{}, filepath.Join(dir, historyFile))
	if checkErr != nil {
		return nil, errors.Join(err, exit.With(exit.Broken, checkErr))
	}
	// `ordeal report` may have judged the first part of the history meanwhile.
	return result, errors.Join(err, reports.RewriteRun(dir, result))
}

// provide makes r.cluster one that the job can run on.
func (r *Runner) provide(ctx context.Context, job *Job) (err error) {
	needs, spec := job.plan.Needs(), job.Scenario.Cluster
	needs.Note = r.Note
	if c := r.cluster; c != nil && c.Serves(job.Host, spec, needs) {
		reusing, cancel := context.WithTimeout(ctx, reuseTimeout)
		defer cancel()
		if c.DeleteTopics(reusing, r.topics) == nil && c.AwaitHealthy(reusing, reuseTimeout) == nil {
			return nil
		}
	}
	if err := r.Close(); err != nil {
		return err
	}
	r.Status(fmt.Sprintf("%s: starting the %s cluster", job.Scenario.Name, job.Host.Kind))
	r.cluster, err = clusters.Start(ctx, job.Host, spec, needs)
	return err
}

func (r *Runner) header(job *Job, topic string) history.Header {
	s, host := job.Scenario, r.cluster.Host()
	groups, settings := s.Workload.Describe(topic)
	placed := r.cluster.Fit(s.Topic)
	settings["broker"], settings["topic"] = r.cluster.Settings(), placed.Config
	settings["topic"]["partitions"], settings["topic"]["replicas"] = fmt.Sprint(placed.Partitions), fmt.Sprint(placed.Replicas)
	return history.Header{
		Scenario: s.Name, Seed: job.Seed, Started: time.Now().UTC().Truncate(time.Millisecond), Claim: s.Claim, Rerun: job.rerun(),
		Cluster: history.Cluster{Kind: host.Kind, Kafka: host.Kafka, Image: host.Image},
		Groups:  groups, Faults: job.plan.Describe(), Settings: settings,
	}
}

// Check judges the history at these paths. Every error is one of bad input.
func Check(opts checker.Options, paths ...string) (*checker.Result, error) {
	reader, err := history.Open(paths...)
	if err != nil {
		return nil, exit.With(exit.BadInput, err)
	}
	defer reader.Close()
	result, err := checker.Judge(reader, opts)
	return result, exit.With(exit.BadInput, err)
}
