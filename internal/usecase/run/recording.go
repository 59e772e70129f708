package run

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/secret"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
	"github.com/ordeal-harness/ordeal/nemesis"
	"github.com/ordeal-harness/ordeal/workloads"
)

const statusInterval = 250 * time.Millisecond

// recording is the part of a run that its history covers: from the creation of the topics to the final read.
type recording struct {
	job              *Job
	dir              string
	cluster          *clusters.Cluster
	topics           []string
	secrets          *secret.Set
	logFault, status func(string)
	// started is told how long the load took to start.
	started func(time.Duration)

	history *history.Writer
	// load and activity are for the status line. They are nil until the load has started.
	load     atomic.Pointer[workloads.Load]
	activity atomic.Pointer[string]
}

func (r *recording) createHistory() (err error) {
	r.history, err = history.Create(filepath.Join(r.dir, historyFile), r.job.header(r.cluster, r.topics[0]))
	return err
}

// record runs the job, and closes the history. The cluster is reusable if the run went to its end
// with no problem. The error is a failure of the harness; a node's death is in the history alone.
func (r *recording) record(ctx context.Context) (reusable bool, err error) {
	defer func() { err = errors.Join(err, r.history.Close()) }()
	reusable, err = r.runWatched(ctx)
	if ctx.Err() != nil {
		r.recordProblem(history.ProblemInterrupted, "the run was interrupted")
		return false, ctx.Err()
	}
	if death := r.cluster.Death(); death != nil {
		r.recordProblem(history.ProblemNodeDied, death.Error())
		reusable = false
		err = nil // whatever else failed is a symptom
	} else if err != nil {
		r.recordProblem(history.ProblemHarness, err.Error())
	}
	for _, reason := range r.job.Unverified {
		r.recordProblem(history.ProblemUnverified, reason)
	}
	r.recordPhase(history.PhaseEnd)
	return reusable, err
}

// runWatched runs the phases until they end, or until the watcher or a client aborts them.
func (r *recording) runWatched(ctx context.Context) (reusable bool, err error) {
	ctx, abort := context.WithCancelCause(ctx)
	var watcher sync.WaitGroup
	watcher.Go(func() { r.watch(ctx, abort) })
	watcher.Go(func() { r.recordStarvation(ctx) })
	defer watcher.Wait()
	defer abort(nil)

	reusable, err = r.runPhases(ctx, abort)
	if cause := context.Cause(ctx); cause != nil {
		return false, cause
	}
	return reusable, err
}

func (r *recording) runPhases(ctx context.Context, abort func(error)) (reusable bool, err error) {
	load, err := r.startLoad(ctx, abort)
	if err != nil {
		return false, err
	}
	defer func() { err = errors.Join(err, load.Close()) }()
	r.started(r.history.Now())
	r.load.Store(load)
	r.activity.Store(new("load"))

	faults := nemesis.Start(ctx, r.job.plan, nemesis.Env{
		Cluster:  r.cluster,
		Topics:   r.topics,
		Setup:    r.job.Scenario.Setup(),
		Workload: load,
		Progress: load.Progress,
		History:  r.history,
		Note:     r.logFault,
		Secrets:  r.secrets,
	})
	faults.Run(ctx)
	load.StopProducers()

	code, problem := r.recoverAndDrain(ctx, faults, load)
	if problem != nil && ctx.Err() == nil {
		r.recordProblem(code, problem.Error())
	}
	// Under fixed names, the next run would meet this one's offsets, members and internal topics.
	fixedTopics, fixedGroups := r.job.Scenario.Workload.FixedNames()
	return problem == nil && len(fixedTopics)+len(fixedGroups) == 0, nil
}

func (r *recording) startLoad(ctx context.Context, abort func(error)) (*workloads.Load, error) {
	s := r.job.Scenario
	fixedTopics, fixedGroups := s.Workload.FixedNames()
	if err := r.cluster.Reserve(ctx, fixedTopics, fixedGroups); err != nil {
		return nil, err
	}
	if err := r.createTopics(ctx); err != nil {
		return nil, err
	}
	return workloads.Start(ctx, s.Workload, workloads.Env{
		Seeds:    r.cluster.Seeds(),
		Direct:   r.cluster.Direct,
		Taps:     r.cluster.Taps(r.history, r.secrets),
		Topic:    r.topics[0],
		Seed:     r.job.Seed,
		Duration: s.Duration,
		Dir:      r.dir,
		History:  r.history,
		Fail:     abort,
		Secrets:  r.secrets,
		Shrinks:  s.Topic.Removes(s.Cluster) || r.job.plan.MayRemoveRecords(),
		CreateTopic: func(ctx context.Context, topic string) error {
			return r.cluster.CreateTopics(ctx, []string{topic}, s.Topic.Keeping(s.Cluster))
		},
	})
}

// createTopics lets only the producers' topic remove records.
func (r *recording) createTopics(ctx context.Context) error {
	s := r.job.Scenario
	if !s.Topic.Removes(s.Cluster) || len(r.topics) == 1 {
		return r.cluster.CreateTopics(ctx, r.topics, s.Topic)
	}
	if err := r.cluster.CreateTopics(ctx, r.topics[:1], s.Topic); err != nil {
		return err
	}
	return r.cluster.CreateTopics(ctx, r.topics[1:], s.Topic.Keeping(s.Cluster))
}

// recoverAndDrain waits for a healthy cluster, lets the groups catch up, and reads the log back.
// The code says which step an error is from.
func (r *recording) recoverAndDrain(
	ctx context.Context, faults *nemesis.Nemesis, load *workloads.Load,
) (code string, err error) {
	if ctx.Err() == nil {
		r.recordPhase(history.PhaseHeal)
		r.activity.Store(new("recovering"))
	}
	if err := faults.Finish(ctx); err != nil {
		return history.ProblemNotRecovered, fmt.Errorf("the cluster did not recover: %w", err)
	}
	r.recordPhase(history.PhaseRecovered)
	r.activity.Store(new("draining and reading"))
	return history.ProblemNotDrained, load.Finish(ctx)
}

func (r *recording) recordPhase(phase string) {
	r.history.Record(history.Event{Type: history.Phase, Text: r.history.Name(phase)})
}

func (r *recording) recordProblem(code, text string) {
	r.history.Record(history.Event{
		Type: history.Problem,
		Key:  r.history.Name(code),
		Text: r.history.Name(r.secrets.MaskMessage(text)),
	})
}

// watch shows progress, and aborts the run when a node dies or the history cannot be written.
func (r *recording) watch(ctx context.Context, abort func(error)) {
	for wait.For(ctx, statusInterval) {
		if err := errors.Join(r.cluster.Death(), r.history.Err()); err != nil {
			abort(err)
		}
		if activity := r.activity.Load(); activity != nil {
			sent, acked, processed := r.load.Load().Progress()
			r.status(fmt.Sprintf("%s: %s, %.0f s; sent %d, acknowledged %d, processed %d",
				r.job.Scenario.Name, *activity, r.history.Now().Seconds(), sent, acked, processed))
		}
	}
}
