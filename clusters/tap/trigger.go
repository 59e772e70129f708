package tap

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"
)

// trigger keeps some of a process's requests from the broker, until the process has been killed.
type trigger struct {
	holdCommit, holdProduce bool
	// awaitsProduce says that commits count only once a Produce is held.
	awaitsProduce bool
	// victim, unless it is nil, is frozen as it commits.
	victim Victim

	// held is closed by the first Produce that is held, reached at the moment to kill, and released after the kill.
	held, reached, released chan struct{}
	hold, reach             sync.Once

	mu sync.Mutex
	// moment describes how far the process has come, and came says that it has come to something that is aimed at.
	moment string
	came   bool
	// commits counts those of each partition since held.
	commits map[partition]int
	// frozenAt is the commit at which the process is frozen, and spared says that it lives on after the release.
	frozenAt []offset
	spared   bool
}

// await arms a trigger, and waits for its moment, or for patience after the first Produce was held.
func (p *process) await(ctx context.Context, t *trigger, patience time.Duration) Moment {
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
	return Moment{Clause: t.moment, Reached: t.came, Release: func() {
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
	t.came = true
}

// keep blocks a request or its response until the release. It then goes on only if the process was spared.
func (t *trigger) keep(ctx context.Context) (forward bool) {
	select {
	case <-t.released:
	case <-ctx.Done():
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.spared
}

func (t *trigger) fire(ctx context.Context) (forward bool) {
	t.reach.Do(func() { close(t.reached) })
	return t.keep(ctx)
}

func (t *trigger) onProduce(ctx context.Context) (forward bool) {
	if !t.holdProduce {
		return true
	}
	t.hold.Do(func() {
		t.describe("while its Produce requests were held")
		close(t.held)
	})
	return t.keep(ctx)
}

// onCommit takes the offsets that a commit advances. answered is told whether the broker has then stored it, and
// says whether the process may hear so.
func (t *trigger) onCommit(
	ctx context.Context, advanced []offset,
) (forward bool, answered func(ctx context.Context, stored bool) bool) {
	first := advanced[0]
	if t.holdCommit {
		t.describe("while its commit of offset %d of partition %d was held", first.next, first.id)
		return t.fire(ctx), nil
	}
	outputsHeld := t.outputsHeld()
	freezes := !outputsHeld && t.victim != nil
	if freezes {
		t.victim.Freeze(true)
	}
	return true, func(ctx context.Context, stored bool) bool {
		switch {
		case !stored:
			if freezes {
				t.victim.Freeze(false)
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
		if freezes {
			t.noteFrozenAt(advanced)
		}
		return t.fire(ctx)
	}
}

func (t *trigger) noteFrozenAt(commit []offset) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.frozenAt = append(t.frozenAt, commit...)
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

// spare lets a frozen victim live on if it has finished all that it has committed.
func (t *trigger) spare(ctx context.Context) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	unfinished := func(o offset) bool { return !t.victim.Finished(ctx, o.topic, o.id, o.next) }
	t.spared = len(t.frozenAt) > 0 && !slices.ContainsFunc(t.frozenAt, unfinished) && !t.outputsHeld()
	return t.spared
}

func (t *trigger) outputsHeld() bool {
	select {
	case <-t.held:
		return true
	default:
		return false
	}
}
