package nemesis

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

// firing is one injection of a fault, from finding its target to its repair.
type firing struct {
	*Nemesis
	Fault
	// index is the fault's place in the plan, and turn counts its earlier firings.
	index, turn int
	rng         *rand.Rand
	// op is the firing's id in the history, and zero until it has begun.
	op uint64
	// chosen is the partition that its role or its kind refers to, and nil until that is resolved.
	chosen *clusters.Partition
	// partitionOnly says that it acts on that partition alone, and not on the whole of a node.
	partitionOnly bool
	// baseline is nil unless the target may turn out to have been idle.
	baseline *baseline
}

// errMissed marks a firing that found nothing to hit, and so left nothing to repair.
var errMissed = errors.New("it missed")

// run fires, and records what came of it. For a fault that awaits a send and has landed, it returns how long that
// took beyond the fault's own time.
func (f *firing) run(ctx context.Context) (overtime time.Duration) {
	began := time.Now()
	proof, err := f.action().fire(ctx, f)
	if ctx.Err() != nil {
		return 0
	}
	f.begin(f.role())
	end := history.Event{Type: history.FaultEnd, Op: f.op, Outcome: history.OK}
	repair, repairFailed := errors.AsType[*clusters.RepairError](err)
	switch {
	case repairFailed:
		end.Outcome = history.Fail
		end.Text = f.History.Name(repair.Err.Error())
		f.failedRepair.CompareAndSwap(nil, new(f.repairFailed(repair)))
	case errors.Is(err, errMissed):
		proof = proof.And(clusters.Proof{Measured: err.Error()})
	case err != nil:
		// Nobody knows what it left behind, so the run cannot pass on the strength of other firings.
		problem := fmt.Sprintf("the fault %s could not be carried out: %v", f.Kind, err)
		f.History.Record(history.Event{
			Type: history.Problem, Key: f.History.Name(history.ProblemFaultFailed), Text: f.History.Name(problem),
		})
	}
	if proof == (clusters.Proof{}) && err != nil {
		proof.Measured = err.Error()
	}
	f.announceRepair()
	if f.kind().awaitsSend && proof.Landed {
		f.awaitSend(ctx)
		overtime = max(time.Since(began)-f.For, 0)
	}
	f.finish(f.unlessIdle(ctx, proof), end)
	if repairFailed {
		f.Note(f.repairFailed(repair).Error())
	}
	return overtime
}

// begin records the firing's start, with a description of its target. Only the first call counts.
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

// beginAt is begin for a fault that hits nodes. The remark follows their names.
func (f *firing) beginAt(nodes []int32, remark string) {
	if f.op != 0 {
		return
	}
	f.begin(f.names(nodes) + remark)
	for _, node := range nodes {
		f.recordTarget(node, 0)
	}
}

// recordTarget records a node that the firing hits, if it is a broker. turn is 0 unless it takes them in turn.
func (f *firing) recordTarget(node int32, turn int) {
	if slices.Contains(f.Cluster.Brokers(), node) {
		f.History.Record(history.Event{Type: history.FaultTarget, Op: f.op, Value: int64(node), Seq: int64(turn)})
	}
}

// finish records the firing's proof and its end.
func (f *firing) finish(proof clusters.Proof, end history.Event) {
	event := history.Event{
		Type: history.FaultProof, Op: f.op, Outcome: history.OK, Text: f.History.Name(proof.Measured),
	}
	note := f.Kind + " landed: "
	if !proof.Landed {
		event.Outcome = history.Fail
		note = f.Kind + " did not land: "
	}
	f.History.Record(event, end)
	f.watcher.expectRecovery(f.op)
	f.Note(note + proof.Measured)
}

// hold keeps a fault in force for its time, and repairs it.
func (f *firing) hold(ctx context.Context, active *clusters.ActiveFault) (clusters.Proof, error) {
	if !wait.For(ctx, f.For) {
		return clusters.Proof{}, ctx.Err()
	}
	return active.Repair(ctx)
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

func (f *firing) repairFailed(repair *clusters.RepairError) error {
	return fmt.Errorf("the repair of %s failed, so the cluster may still be broken: %w", f.Kind, repair.Err)
}
