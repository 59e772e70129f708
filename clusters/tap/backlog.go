package tap

import (
	"context"
	"time"

	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

// A service that keeps up with its input is idle most of the time, and an idle one has nothing to lose. So its Fetch
// requests are held before a crash, and it is at work on the backlog when that comes.

const (
	shortBacklog = 2 * time.Second
	longBacklog  = 4 * time.Second
	// workLead is how long before a crash or a commit the backlog arrives: time to begin it, and not to finish it.
	workLead = 30 * time.Millisecond
)

// MidBatch returns when the process has just begun to work on a backlog.
func (t *Tap) MidBatch(ctx context.Context) Moment {
	p := t.current.Load()
	p.starve(ctx, shortBacklog)
	p.mu.Lock()
	fetched := make(chan struct{})
	p.fetched = fetched
	p.mu.Unlock()
	moment := Moment{Release: func() {}, Clause: "while it fetched nothing"}
	if wait.Closed(ctx, fetched, longestWait) {
		moment.Clause = "in the middle of a batch"
		moment.Reached = wait.For(ctx, workLead)
	}
	return moment
}

// busyAtCommit returns when the process is given a backlog. One that commits by the clock gets it just before that.
func (p *process) busyAtCommit(ctx context.Context) {
	p.mu.Lock()
	var interval time.Duration
	var next time.Time
	if last := len(p.commits) - 1; last > 0 && p.commits[last].Sub(p.commits[last-1]) > shortBacklog/2 {
		interval = p.commits[last].Sub(p.commits[last-1])
		next = p.commits[last].Add(interval)
	}
	p.mu.Unlock()
	if next.IsZero() {
		p.starve(ctx, shortBacklog)
		return
	}
	for time.Until(next) < shortBacklog/2 {
		next = next.Add(interval)
	}
	wait.For(ctx, time.Until(next)-longBacklog)
	p.starve(ctx, time.Until(next)-2*workLead)
}

// starve keeps the process's Fetch requests from the brokers for a while.
func (p *process) starve(ctx context.Context, lasts time.Duration) {
	p.mu.Lock()
	p.starvedUntil = time.Now().Add(lasts)
	p.mu.Unlock()
	wait.For(ctx, lasts)
}

// awaitFeeding holds a Fetch request while the process is starved.
func (p *process) awaitFeeding(ctx context.Context) (forward bool) {
	p.mu.Lock()
	left := time.Until(p.starvedUntil)
	p.mu.Unlock()
	return left <= 0 || wait.For(ctx, left)
}
