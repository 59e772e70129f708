package nemesis

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

const sampleEvery = 250 * time.Millisecond

// watcher records what faults do to the cluster, and when it is healthy again.
type watcher struct {
	Env
	ctx           context.Context
	stop          context.CancelFunc
	samplers      sync.WaitGroup
	sampleLeaders func(context.Context)

	mu sync.Mutex
	// repaired are the firings since whose repair the cluster has not been seen healthy.
	repaired []uint64
}

func watch(ctx context.Context, env Env) *watcher {
	w := &watcher{Env: env, ctx: ctx}
	ctx, w.stop = context.WithCancel(ctx)
	// Each has a goroutine, since a question to a broken node takes its whole time-out.
	every := func(period time.Duration, sample func(context.Context)) {
		w.samplers.Go(func() {
			sample(ctx)
			for wait.For(ctx, period) {
				sample(ctx)
			}
		})
	}
	w.sampleLeaders = w.leaders()
	every(sampleEvery, w.sampleLeaders)
	every(2*sampleEvery, w.controller())
	every(sampleEvery, w.recovery)
	if len(env.Setup.Cluster.Racks) > 0 || env.Cluster.Host().Shared() {
		every(sampleEvery, w.followers())
	}
	return w
}

func (w *watcher) close() {
	w.stop()
	w.samplers.Wait()
	w.sampleLeaders(w.ctx)
}

func (w *watcher) leaders() func(context.Context) {
	last := map[partitionID]history.Event{}
	return func(ctx context.Context) {
		for _, p := range w.Cluster.Partitions(ctx, w.Topics...) {
			isr := strings.ReplaceAll(strings.Trim(fmt.Sprint(p.ISR), "[]"), " ", ",")
			e := history.Event{
				Type: history.Leader, Topic: w.History.Name(p.Topic), Partition: p.ID,
				Value: int64(p.Leader), Seq: int64(p.Epoch), Text: w.History.Name(isr),
			}
			if before := last[idOf(p)]; e != before && e.Seq >= before.Seq {
				last[idOf(p)] = e
				w.History.Record(e)
			}
		}
	}
}

func (w *watcher) followers() func(context.Context) {
	newReads := w.Cluster.FollowerReads()
	return func(ctx context.Context) {
		for _, read := range newReads(ctx) {
			w.History.Record(history.Event{
				Type: history.FollowerRead, Topic: w.History.Name(read.Topic), Partition: read.Partition,
				Value: int64(read.Broker), Key: w.History.Name(read.Rack),
			})
		}
	}
}

func (w *watcher) controller() func(context.Context) {
	last := int32(-1)
	return func(ctx context.Context) {
		if now := w.Cluster.Controller(ctx); now != last && ctx.Err() == nil {
			last = now
			w.History.Record(history.Event{Type: history.Controller, Value: int64(now)})
		}
	}
}

func (w *watcher) expectRecovery(op uint64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.repaired = append(w.repaired, op)
}

// recovery counts only firings that were repaired before it looked.
func (w *watcher) recovery(ctx context.Context) {
	w.mu.Lock()
	waiting := len(w.repaired)
	w.mu.Unlock()
	if waiting > 0 && w.Cluster.Healthy(ctx) == nil {
		w.recovered(waiting)
	}
}

// recovered records the recovery of the first count firings that wait.
func (w *watcher) recovered(count int) {
	steps := w.History.Name(strings.Join(w.Cluster.RecoverySteps(), "; "))
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, op := range w.repaired[:count] {
		w.History.Record(history.Event{Type: history.FaultRecovered, Op: op, Text: steps})
	}
	w.repaired = w.repaired[count:]
}
