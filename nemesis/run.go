package nemesis

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/wait"
)

const (
	// aimTimeout bounds the wait for a role to be filled, or for a request to hit.
	aimTimeout = 15 * time.Second
	// wholeTimeout bounds the wait for the cluster to recover.
	wholeTimeout = 2 * time.Minute
)

// Application is the workload, as faults reach it.
type Application interface {
	// Break makes an application fault, holds it for about lasts, and repairs it.
	Break(ctx context.Context, kind string, to int, lasts time.Duration, rng *rand.Rand) (landed bool, measured string)
	// Grow calls add, and does what the workload is set to do around added partitions.
	Grow(ctx context.Context, add func() error) error
	// Coordinated returns a group id and a transactional id that are in use.
	Coordinated() (group, transactionalID string)
}

// Env is what a plan is run against.
type Env struct {
	Cluster *clusters.Cluster
	// Topics are all those of the run. Roles and topology faults mean the first.
	Topics      []string
	Setup       Setup
	Application Application
	History     *history.Writer
	// Note is told of each firing and its proof.
	Note func(string)
}

// Nemesis runs one plan, and samples leaders and the controller until Finish.
type Nemesis struct {
	Env
	plan    Plan
	firings atomic.Uint64
	watcher *watcher
	// nextRepair is closed, and replaced, by each repair.
	nextRepair atomic.Pointer[chan struct{}]
}

// Start begins sampling. Nothing breaks before Run.
func Start(ctx context.Context, plan Plan, env Env) *Nemesis {
	n := &Nemesis{Env: env, plan: plan, watcher: watch(ctx, env)}
	n.nextRepair.Store(new(make(chan struct{})))
	return n
}

// Finish follows Run. It waits until the cluster is whole, or says why it is not, and ends the sampling.
func (n *Nemesis) Finish(ctx context.Context) error {
	err := n.Cluster.AwaitWhole(ctx, wholeTimeout)
	n.watcher.close()
	if err == nil {
		n.watcher.recovered(len(n.watcher.repaired))
	}
	return err
}

// Run fires the faults. It returns when the duration has passed and every firing is repaired, or
// when ctx ends, which leaves the cluster broken.
func (n *Nemesis) Run(ctx context.Context) {
	start := time.Now()
	var faults sync.WaitGroup
	for index := range n.plan.Faults {
		faults.Go(func() { n.repeat(ctx, index, start) })
	}
	wait.For(ctx, n.Setup.Duration)
	faults.Wait()
}

func (n *Nemesis) repeat(ctx context.Context, index int, start time.Time) {
	planned := n.plan.Faults[index]
	rng := rand.New(rand.NewPCG(planned.Draw, 0))
	var busyUntil time.Duration
	turn := 0
	for _, due := range planned.Times {
		if due < busyUntil {
			continue
		}
		if !wait.For(ctx, due-time.Since(start)) {
			return
		}
		f := &firing{Nemesis: n, Fault: planned.Fault, index: index, turn: turn, rng: rng}
		if planned.Kind == mix {
			if n.Cluster.AwaitWhole(ctx, wholeTimeout) != nil || turn > 0 && time.Since(start) >= n.Setup.Duration {
				return
			}
			f.Fault = planned.Mix[turn%len(planned.Mix)]
		}
		if !n.awaitMoment(ctx, planned.When, n.Setup.Duration-time.Since(start)) {
			return
		}
		f.run(ctx)
		busyUntil = time.Since(start)
		turn++
	}
}

// firing is one go of a fault.
type firing struct {
	*Nemesis
	Fault
	index, turn int
	rng         *rand.Rand
	// op is zero until the firing has begun.
	op uint64
}

// errMissed marks a firing that found nothing to hit, and so left nothing to repair.
var errMissed = errors.New("it missed")

func (f *firing) run(ctx context.Context) {
	proof, err := kindOf(f.Kind).fire(f, ctx)
	if ctx.Err() != nil {
		return
	}
	close(*f.nextRepair.Swap(new(make(chan struct{}))))
	f.begin(f.role())
	landed := history.Event{Type: history.FaultProof, Op: f.op, Outcome: history.OK}
	repaired := history.Event{Type: history.FaultEnd, Op: f.op, Outcome: history.OK}
	if err != nil {
		proof = proof.And(clusters.Proof{Measured: err.Error()})
		if !errors.Is(err, errMissed) {
			repaired.Outcome, repaired.Text = history.Fail, f.History.Name(err.Error())
		}
	}
	fate := " landed: "
	if !proof.Landed {
		landed.Outcome, fate = history.Fail, " did not land: "
	}
	landed.Text = f.History.Name(proof.Measured)
	f.History.Record(landed, repaired)
	f.watcher.expectRecovery(f.op)
	f.Note(f.Kind + fate + proof.Measured)
}

// begin records the firing's start, just before it acts. Only the first call counts.
func (f *firing) begin(target string) {
	if f.op != 0 {
		return
	}
	f.op = f.firings.Add(1)
	f.History.Record(history.Event{
		Type: history.FaultStart, Op: f.op, Value: int64(f.index), Key: f.History.Name(f.Kind), Text: f.History.Name(target),
	})
}

// hold keeps an injury in force for the fault's time, and repairs it.
func (f *firing) hold(ctx context.Context, injury *clusters.Injury, err error) (clusters.Proof, error) {
	if err != nil {
		return clusters.Proof{}, err
	}
	if !wait.For(ctx, f.For) {
		return clusters.Proof{}, ctx.Err()
	}
	return injury.Repair(ctx)
}

func (f *firing) application(ctx context.Context) (clusters.Proof, error) {
	f.begin("")
	landed, measured := f.Application.Break(ctx, f.Kind, f.To, f.For, f.rng)
	return clusters.Proof{Landed: landed, Measured: measured}, nil
}
