package nemesis

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

// firing is one go of a fault.
type firing struct {
	*Nemesis
	Fault
	index, turn int
	rng         *rand.Rand
	// op is zero until the firing has begun.
	op uint64
	// meant is the partition that its role or its kind means, once that is chosen.
	meant *clusters.Partition
	// targets and before are the nodes hit and the partitions as they were, if the target may be idle.
	targets []int32
	before  []clusters.Partition
}

// errMissed marks a firing that found nothing to hit, and so left nothing to repair.
var errMissed = errors.New("it missed")

// run fires, and records what came of it. For an instant fault that landed, it returns how long that
// took beyond the fault's own time.
func (f *firing) run(ctx context.Context) (took time.Duration) {
	began := time.Now()
	proof, err := kindOf(f.Kind).fire(f, ctx)
	if ctx.Err() != nil {
		return 0
	}
	f.begin(f.role())
	end := history.Event{Type: history.FaultEnd, Op: f.op, Outcome: history.OK}
	repair, unrepaired := errors.AsType[*clusters.RepairError](err)
	switch {
	case unrepaired:
		end.Outcome, end.Text = history.Fail, f.History.Name(repair.Err.Error())
		f.unrepaired.CompareAndSwap(nil, new(f.repairFailed(repair)))
	case errors.Is(err, errMissed):
		proof = proof.And(clusters.Proof{Measured: err.Error()})
	case err != nil:
		// Nobody knows what it left behind, so the run cannot pass on the strength of other firings.
		problem := fmt.Sprintf("the fault %s could not be carried out: %v", f.Kind, err)
		f.History.Record(history.Event{Type: history.Problem, Text: f.History.Name(problem)})
	}
	if proof == (clusters.Proof{}) && err != nil {
		proof.Measured = err.Error()
	}
	close(*f.nextRepair.Swap(new(make(chan struct{}))))
	if f.instant() && proof.Landed {
		f.awaitSend(ctx)
		took = max(time.Since(began)-f.For, 0)
	}
	proof = f.unlessIdle(ctx, proof)
	outcome, fate := history.OK, " landed: "
	if !proof.Landed {
		outcome, fate = history.Fail, " did not land: "
	}
	landed := history.Event{Type: history.FaultProof, Op: f.op, Outcome: outcome, Text: f.History.Name(proof.Measured)}
	f.History.Record(landed, end)
	f.watcher.expectRecovery(f.op)
	if f.Note(f.Kind + fate + proof.Measured); unrepaired {
		f.Note(f.repairFailed(repair).Error())
	}
	return took
}

func (f *firing) repairFailed(repair *clusters.RepairError) error {
	return fmt.Errorf("the repair of %s failed, so the cluster may still be broken: %w", f.Kind, repair.Err)
}

// awaitSend waits until the workload has sent again, or a send that was under way has been acknowledged.
func (f *firing) awaitSend(ctx context.Context) {
	if f.Progress == nil {
		return
	}
	sent, acked, _ := f.Progress()
	wait.Until(ctx, aimTimeout, func() bool {
		sentNow, ackedNow, _ := f.Progress()
		return sentNow > sent || ackedNow > acked
	})
}

// begin records the firing's start, just before it acts. Only the first call counts.
func (f *firing) begin(target string) {
	if f.op != 0 {
		return
	}
	f.op = f.firings.Add(1)
	f.History.Record(history.Event{
		Type: history.FaultStart, Op: f.op, Value: int64(f.index),
		Key: f.History.Name(f.Kind), Text: f.History.Name(target),
	})
}

// hold keeps an injury in force for the fault's time, and repairs it.
func (f *firing) hold(ctx context.Context, injury *clusters.ActiveFault, err error) (clusters.Proof, error) {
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
