package application

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/ordeal-harness/ordeal/clusters/tap"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
)

// The moments at which a crash can be aimed.
const (
	// beforeCommit lies between an effect and its commit.
	beforeCommit = "before-commit"
	// afterCommit lies between a commit and its effect, in a program that commits first.
	afterCommit = "after-commit"
	// midBatch lies between two steps of one record's work.
	midBatch = "mid-batch"
)

const sessionEnded = "; its session was ended at once"

// Crash kills an instance that is reading records, and replaces it after down. Unless aim is empty, it waits for
// that moment, and spares the group the wait for the dead member's session.
func (in *Instances) Crash(ctx context.Context, aim string, down time.Duration) (landed bool, measured string) {
	end := newEnding()
	t := in.takeWorker(ctx, end)
	if t == nil {
		return false, in.missed()
	}
	defer end.replaceAfter(ctx, down)
	moment := tap.Moment{Clause: "while it was reading records", Reached: true, Release: func() {}}
	switch aim {
	case beforeCommit:
		moment = t.slot.tap.BeforeCommit(ctx)
	case afterCommit:
		moment = t.slot.tap.AfterCommit(ctx, in.victim(t))
	case midBatch:
		moment = t.slot.tap.MidBatch(ctx)
	}
	landed, measured = t.kill(moment.Clause)
	landed = landed && moment.Reached
	moment.Release()
	if aim != "" && t.slot.tap.Expire(ctx) {
		measured += sessionEnded
	}
	return landed, measured
}

// CrashSender kills a driven instance that is taking requests, and replaces it after down. Every other time its
// Produce requests are held first, which shows an answer that comes before its acknowledgement. To hold them always
// would hide the moment after a write, at which an outbox repeats it.
func (in *Instances) CrashSender(ctx context.Context, down time.Duration) (landed bool, measured string) {
	end := newEnding()
	t := in.takeWorker(ctx, end)
	if t == nil {
		return false, in.missed()
	}
	defer end.replaceAfter(ctx, down)
	if in.senderCrashes.Add(1)%2 == 0 {
		return t.kill("while it was taking requests")
	}
	moment := t.slot.tap.BeforeAck(ctx)
	defer moment.Release()
	landed, measured = t.kill(moment.Clause)
	return landed && moment.Reached, measured
}

func (t *target) kill(moment string) (landed bool, measured string) {
	t.Kill()
	status := t.Wait()
	return t.Killed(), fmt.Sprintf("%s ended (%s) %s", t.label, status, moment)
}

// Freeze stops an instance that is reading records for lasts. With pastSession it loses its partitions meanwhile,
// however long its session is.
func (in *Instances) Freeze(ctx context.Context, lasts time.Duration, pastSession bool) (landed bool, measured string) {
	t := in.takeWorker(ctx, nil)
	if t == nil {
		return false, in.missed()
	}
	defer in.putBack(t)
	if err := t.Freeze(true); err != nil {
		return false, fmt.Sprintf("%s could not be frozen: %v", t.label, err)
	}
	landed = true
	measured = fmt.Sprintf("%s was frozen for %s while it was reading records", t.label, lasts)
	if pastSession && len(t.slot.tap.Groups()) > 0 {
		landed = t.slot.tap.Expire(ctx)
		if landed {
			measured += sessionEnded
		} else {
			measured += ", but its session could not be ended"
		}
	}
	wait.For(ctx, lasts)
	if err := t.Freeze(false); err != nil {
		return false, fmt.Sprintf("%s could not be woken: %v", t.label, err)
	}
	return landed, measured
}

// Scale changes the number of instances, and changes it back after lasts, unless that is zero. If to is zero it is one
// more than at the start. If there are that many already, it goes back to the number at the start.
func (in *Instances) Scale(ctx context.Context, to int, lasts time.Duration) (landed bool, measured string) {
	to = cmp.Or(to, in.spec.Count+1)
	from := in.scaleTo(to)
	if from == to {
		to = in.spec.Count
		in.scaleTo(to)
	}
	landed = from != to && wait.Until(ctx, environment.FaultTimeout, in.newestRuns)
	if lasts > 0 && wait.For(ctx, lasts) {
		in.scaleTo(from)
	}
	return landed, fmt.Sprintf("%s went from %d instances to %d", in.spec.Label(), from, to)
}

// WhileDown kills all instances, calls act, and starts new ones after down. The group need not wait for their sessions.
func (in *Instances) WhileDown(ctx context.Context, down time.Duration, act func()) {
	var ends []*ending
	for _, s := range in.currentSlots() {
		end := newEnding()
		if t := in.takeSlot(ctx, s, end); t != nil {
			t.kill("")
			t.slot.tap.Expire(ctx)
			ends = append(ends, end)
		}
	}
	act()
	wait.For(ctx, down)
	for _, end := range ends {
		end.replaceAfter(ctx, 0)
	}
}

func (in *Instances) scaleTo(count int) (before int) {
	before, err := in.resize(count)
	if err != nil {
		in.env.Fail(err)
	}
	return before
}

func (in *Instances) newestRuns() bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.slots[len(in.slots)-1].label != ""
}
