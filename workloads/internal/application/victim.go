package application

import (
	"context"
	"slices"
	"time"

	"github.com/ordeal-harness/ordeal/clusters/tap"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

const (
	// settleTime lets a write that a frozen process has already sent land.
	settleTime = 50 * time.Millisecond
	// lookTimeout gives up on a table that the frozen process has locked.
	lookTimeout = 2 * time.Second
)

// victim is an instance that a crash is aimed at.
type victim struct {
	in     *Instances
	target *target
}

// victim is nil for an image: the daemon takes longer to pause a container than a broker to store a commit.
func (in *Instances) victim(t *target) tap.Victim {
	if in.spec.Image != "" {
		return nil
	}
	return victim{in, t}
}

func (v victim) Freeze(frozen bool) {
	_ = v.target.Freeze(frozen) // it fails only for a process that has ended
}

// Finished knows only the topic that Ordeal's producers write.
func (v victim) Finished(ctx context.Context, topic string, partition int32, next int64) bool {
	ctx, cancel := context.WithTimeout(ctx, lookTimeout)
	defer cancel()
	effects := v.in.spec.Recorder
	if topic != v.in.env.Topic || !wait.For(ctx, settleTime) || effects.CheckCaughtUp(ctx) != nil {
		return false
	}
	committed := v.in.env.Inputs.Before(partition, next)
	return len(committed) > 0 && !slices.ContainsFunc(committed, effects.Awaits)
}
