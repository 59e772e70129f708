package run

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
	"github.com/ordeal-harness/ordeal/nemesis"
	"github.com/ordeal-harness/ordeal/workloads"
)

const statusEvery = 250 * time.Millisecond

// trial is the part of a run that is recorded.
type trial struct {
	*Runner
	*Job
	dir     string
	history *history.Writer

	load  atomic.Pointer[workloads.Load]
	phase atomic.Pointer[string]
}

// conduct records the run. sound says that it went to its end with no problem, so that the cluster
// may serve another. The error is a failure of the harness; a node's death is in the history alone.
func (t *trial) conduct(outer context.Context) (sound bool, err error) {
	ctx, abort := context.WithCancelCause(outer)
	var watcher sync.WaitGroup
	watcher.Go(func() { t.watch(ctx, abort) })
	sound, err = t.steps(ctx, abort)
	if cause := context.Cause(ctx); cause != nil {
		sound, err = false, cause
	}
	abort(nil)
	watcher.Wait()
	switch death := t.cluster.Death(); {
	case outer.Err() != nil:
		t.problem(errors.New("the run was interrupted"))
		return false, outer.Err()
	case death != nil:
		t.problem(death)
		sound, err = false, nil
	case err != nil:
		t.problem(err)
	}
	for _, doubt := range t.Unverified {
		t.problem(errors.New(doubt))
	}
	t.enter(history.PhaseEnd)
	return sound, err
}

func (t *trial) steps(ctx context.Context, abort func(error)) (sound bool, err error) {
	s, c := t.Scenario, t.cluster
	topics := t.topics
	if err := c.CreateTopics(ctx, topics, s.Topic); err != nil {
		return false, err
	}
	load, err := workloads.Start(ctx, s.Workload, workloads.Env{
		Seeds: c.Seeds(), Direct: c.Direct, Readers: c.Readers, Topic: topics[0], Seed: t.Seed, Duration: s.Duration,
		Dir: t.dir, History: t.history, Fail: abort,
		Secrets:     t.secrets,
		CreateTopic: func(ctx context.Context, topic string) error { return c.CreateTopics(ctx, []string{topic}, s.Topic) },
	})
	if err != nil {
		return false, err
	}
	defer func() { err = errors.Join(err, load.Close()) }()
	t.load.Store(load)
	t.phase.Store(new(history.PhaseLoad))

	faults := nemesis.Start(ctx, t.plan, nemesis.Env{
		Cluster: c, Topics: topics, Setup: s.Setup(), Application: load, History: t.history, Note: t.Fault,
		Secrets:  t.secrets,
		Progress: load.Progress,
	})
	faults.Run(ctx)
	load.StopProducers()
	if ctx.Err() == nil {
		t.enter(history.PhaseHeal)
	}
	amiss := faults.Finish(ctx)
	if amiss != nil {
		amiss = fmt.Errorf("the cluster did not recover: %w", amiss)
	} else {
		t.enter(history.PhaseRecovered)
		amiss = load.Finish(ctx)
	}
	if amiss != nil && ctx.Err() == nil {
		t.problem(amiss)
	}
	return amiss == nil, nil
}

func (t *trial) enter(phase string) {
	t.phase.Store(&phase)
	t.history.Record(history.Event{Type: history.Phase, Text: t.history.Name(phase)})
}

func (t *trial) problem(err error) {
	t.history.Record(history.Event{Type: history.Problem, Text: t.history.Name(t.secrets.MaskMessage(err.Error()))})
}

// watch shows progress, and ends the run when a node dies or the history cannot be written.
func (t *trial) watch(ctx context.Context, abort func(error)) {
	doing := map[string]string{history.PhaseLoad: "load", history.PhaseHeal: "recovering", history.PhaseRecovered: "draining and reading"}
	for wait.For(ctx, statusEvery) {
		if err := errors.Join(t.cluster.Death(), t.history.Err()); err != nil {
			abort(err)
		}
		if load, phase := t.load.Load(), t.phase.Load(); load != nil && phase != nil {
			sent, acked, processed := load.Progress()
			t.Status(fmt.Sprintf("%s: %s, %.0f s; sent %d, acknowledged %d, processed %d",
				t.Scenario.Name, doing[*phase], t.history.Now().Seconds(), sent, acked, processed))
		}
	}
}
