package wait

import (
	"context"
	"time"
)

// For waits for d, and returns false if ctx ended first.
func For(ctx context.Context, d time.Duration) bool {
	if d <= 0 {
		return ctx.Err() == nil
	}
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return true
	case <-ctx.Done():
		return false
	}
}

// Until asks done, at first often and then every 50 ms, until it says yes. It returns false if
// limit passes or ctx ends first.
func Until(ctx context.Context, limit time.Duration, done func() bool) bool {
	deadline := time.Now().Add(limit)
	for pause := 2 * time.Millisecond; !done(); pause = min(2*pause, 50*time.Millisecond) {
		if time.Now().After(deadline) || !For(ctx, pause) {
			return false
		}
	}
	return true
}

// Closed waits for a channel to be closed, and says whether it was before the limit and the end of ctx.
func Closed(ctx context.Context, event <-chan struct{}, limit time.Duration) bool {
	select {
	case <-event:
		return true
	case <-time.After(limit):
	case <-ctx.Done():
	}
	return false
}
