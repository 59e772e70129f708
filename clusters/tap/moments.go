package tap

import (
	"context"
	"time"
)

const (
	// longestWait bounds a trigger's wait for its moment. By default, Kafka Connect commits once a minute.
	longestWait = 70 * time.Second
	// autoCommitInterval is the default of most libraries, and is assumed until a process has shown its own.
	autoCommitInterval = 5 * time.Second
	// answerWait is time enough for a service that does not wait for Kafka to answer its own callers.
	answerWait = 500 * time.Millisecond
	// These bound the commits, and the time, in which a victim is looked at.
	mostLooks   = 6
	longestLook = 25 * time.Second
)

const noCommit = "after a wait for a commit that did not come; if it keeps its offsets outside Kafka, leave out `aim`"

// Victim is a process that can be frozen at once.
type Victim interface {
	Freeze(frozen bool)
	// Finished says whether each record before an offset is known to have had its effects.
	Finished(ctx context.Context, topic string, partition int32, next int64) bool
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
// The effects of a process that does not produce cannot be held. It is given a backlog, and a victim is frozen as it
// sends its commit, so that it finishes nothing while the broker stores that. If it has finished all that it commits,
// it is woken for another try: a library that commits by the clock is ahead of the work only for a part of the time.
func (t *Tap) AfterCommit(ctx context.Context, victim Victim) Moment {
	p := t.current.Load()
	p.mu.Lock()
	patience := min(p.commitInterval()*5/4+time.Second, longestWait)
	produces := time.Since(p.lastProduce) < patience
	p.mu.Unlock()
	if produces {
		return p.await(ctx, &trigger{holdProduce: true, awaitsProduce: true, moment: noCommit}, patience)
	}
	for looks, began := 1, time.Now(); ; looks++ {
		p.busyAtCommit(ctx)
		trig := &trigger{holdProduce: true, victim: victim, moment: noCommit}
		moment := p.await(ctx, trig, patience)
		if looks == mostLooks || time.Since(began) > longestLook || !trig.spare(ctx) {
			return moment
		}
		victim.Freeze(false)
		moment.Release()
	}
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
