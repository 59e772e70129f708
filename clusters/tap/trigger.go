package tap

import (
	"context"
	"fmt"
	"sync"
	"time"
)

const (
	// longestWait bounds a trigger's wait for its moment. By default, Kafka Connect commits once a minute.
	longestWait = 70 * time.Second
	// autoCommitInterval is the default of most libraries, and is assumed until a process has shown its own.
	autoCommitInterval = 5 * time.Second
	// answerWait is time enough for a service that does not wait for Kafka to answer its own callers.
	answerWait = 500 * time.Millisecond
)

const noCommit = "after a wait for a commit that did not come; if it keeps its offsets outside Kafka, leave out `aim`"

// trigger keeps some of a process's requests from the broker, until the process has been killed.
type trigger struct {
	holdCommit, holdProduce bool
	// awaitsProduce says that commits count only once a Produce is held.
	awaitsProduce bool
	// freeze stops and wakes the process.
	freeze func(frozen bool)

	// held is closed by the first Produce that is held, reached at the moment to kill, and released after the kill.
	held, reached, released chan struct{}
	hold, reach             sync.Once

	mu sync.Mutex
	// moment describes how far the process has come, and commits counts those of each partition since held.
	moment  string
	commits map[partition]int
}

// Moment is where a process stands when it is to be killed.
type Moment struct {
	// Clause describes it.
	Clause string
	// Reached is false if the moment did not come in time, so that the process stands anywhere.
	Reached bool
	// Release follows the kill.
	Release func()
}

// BeforeCommit waits until the process commits further than it has, and keeps that commit from the broker. So the
// work is done, and another process will do it again.
func (t *Tap) BeforeCommit(ctx context.Context) Moment {
	return t.current.Load().await(ctx, &trigger{holdCommit: true, moment: noCommit}, 0)
}

// AfterCommit waits until a commit has been stored, with the process's Produce requests kept from the broker. So
// whatever it has committed and not yet done is lost. A process that waits for its sends makes no such commit, and
// stands before it when the time is up.
//
// The effects of a process that does not produce cannot be held. It is given a backlog, and is frozen as it sends its
// commit, so that it finishes nothing while the broker stores that.
func (t *Tap) AfterCommit(ctx context.Context, freeze func(frozen bool)) Moment {
	p := t.current.Load()
	p.mu.Lock()
	patience := min(p.commitInterval()*5/4+time.Second, longestWait)
	produces := time.Since(p.lastProduce) < patience
	p.mu.Unlock()
	if !produces {
		p.busyAtCommit(ctx)
	}
	trig := &trigger{holdProduce: true, awaitsProduce: produces, freeze: freeze, moment: noCommit}
	return p.await(ctx, trig, patience)
}

// BeforeAck keeps the Produce requests of a process that only produces from the broker for a while. So whatever it has
// promised its callers meanwhile is lost.
func (t *Tap) BeforeAck(ctx context.Context) Moment {
	trig := &trigger{holdProduce: true, awaitsProduce: true, moment: "while it sent nothing"}
	return t.current.Load().await(ctx, trig, answerWait)
}

// commitInterval is the longest of the last few gaps between commits, and of the time since. The caller holds p.mu.
func (p *process) commitInterval() (longest time.Duration) {
	last := p.started
	for i, commit := range p.commits {
		if i > 0 {
			longest = max(longest, commit.Sub(last))
		}
		last = commit
	}
	if len(p.commits) < 2 {
		longest = autoCommitInterval
	}
	return max(longest, time.Since(last))
}

// await arms a trigger, and waits for its moment, or for patience after the first Produce was held.
func (p *process) await(ctx context.Context, t *trigger, patience time.Duration) Moment {
	missed := t.moment
	t.held = make(chan struct{})
	t.reached = make(chan struct{})
	t.released = make(chan struct{})
	t.commits = map[partition]int{}
	p.arm(t)
	ctx, cancel := context.WithTimeout(ctx, longestWait)
	defer cancel()
	select {
	case <-t.held:
		defer time.AfterFunc(patience, cancel).Stop()
	case <-t.reached:
	case <-ctx.Done():
	}
	select {
	case <-t.reached:
	case <-ctx.Done():
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return Moment{Clause: t.moment, Reached: t.moment != missed, Release: func() {
		p.arm(nil)
		close(t.released)
	}}
}

func (p *process) arm(t *trigger) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.trigger = t
}

func (t *trigger) describe(format string, args ...any) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.moment = fmt.Sprintf(format, args...)
}

// keep blocks a request or its response until the release, after which it is dropped.
func (t *trigger) keep(ctx context.Context) {
	select {
	case <-t.released:
	case <-ctx.Done():
	}
}

func (t *trigger) fire(ctx context.Context) {
	t.reach.Do(func() { close(t.reached) })
	t.keep(ctx)
}

func (t *trigger) onProduce(ctx context.Context) (forward bool) {
	if !t.holdProduce {
		return true
	}
	t.hold.Do(func() {
		t.describe("while its Produce requests were held")
		close(t.held)
	})
	t.keep(ctx)
	return false
}

// onCommit takes the offsets that a commit advances. answered is told whether the broker has then stored it, and
// says whether the process may hear so.
func (t *trigger) onCommit(
	ctx context.Context, advanced []offset,
) (forward bool, answered func(ctx context.Context, stored bool) bool) {
	first := advanced[0]
	if t.holdCommit {
		t.describe("while its commit of offset %d of partition %d was held", first.next, first.id)
		t.fire(ctx)
		return false, nil
	}
	outputsHeld := false
	select {
	case <-t.held:
		outputsHeld = true
	default:
	}
	freezes := !outputsHeld && !t.awaitsProduce
	if freezes {
		t.freeze(true)
	}
	return true, func(ctx context.Context, stored bool) bool {
		switch {
		case !stored:
			if freezes {
				t.freeze(false)
			}
			return true
		case outputsHeld:
			t.describe("after it had committed offset %d of partition %d with its Produce requests held",
				first.next, first.id)
			if !t.commitsAgain(advanced) {
				return true
			}
		case t.awaitsProduce:
			return true
		default:
			t.describe("as its commit of offset %d of partition %d was answered", first.next, first.id)
		}
		t.fire(ctx)
		return false
	}
}

// commitsAgain says whether this is a partition's second commit with the outputs held. One is enough to lose
// records, but only the second shows that the process does not wait for its sends at all.
func (t *trigger) commitsAgain(advanced []offset) (again bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, o := range advanced {
		t.commits[o.partition]++
		again = again || t.commits[o.partition] > 1
	}
	return again
}
