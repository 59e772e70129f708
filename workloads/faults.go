package workloads

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/internal/util/wait"
	"github.com/ordeal-harness/ordeal/workloads/internal/consume"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/record"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// Each method in this file injects a fault, holds it and repairs it before it returns. landed says whether the
// fault met the workload, and measured says how that is known. rng chooses among the possible targets.

const noTarget = "no group can take this fault"

// faultTarget is a consumer group, or the instances of the user's program.
type faultTarget interface {
	Crash(ctx context.Context, down time.Duration) (landed bool, measured string)
	Freeze(ctx context.Context, lasts time.Duration) (landed bool, measured string)
	Scale(ctx context.Context, to int, lasts time.Duration) (landed bool, measured string)
}

// CrashProducer kills a producer that has sends under way, and replaces it after down.
func (l *Load) CrashProducer(ctx context.Context, down time.Duration, rng *rand.Rand) (landed bool, measured string) {
	return l.producers.Crash(ctx, down, rng)
}

// CrashConsumer kills a consumer in the middle of its work, and replaces it after down.
func (l *Load) CrashConsumer(ctx context.Context, down time.Duration, rng *rand.Rand) (landed bool, measured string) {
	target, found := pick(rng, l.targets(checkCrash))
	if !found {
		return false, noTarget
	}
	return target.Crash(ctx, down)
}

// FreezeConsumer suspends a consumer that has work, as a long garbage collection would, and then wakes it.
func (l *Load) FreezeConsumer(ctx context.Context, lasts time.Duration, rng *rand.Rand) (landed bool, measured string) {
	target, found := pick(rng, l.targets(checkFreeze))
	if !found {
		return false, noTarget
	}
	return target.Freeze(ctx, lasts)
}

// ScaleConsumers changes a group's size to that many members, or by one if to is zero. It changes it back after
// lasts, unless that is zero.
func (l *Load) ScaleConsumers(
	ctx context.Context, to int, lasts time.Duration, rng *rand.Rand,
) (landed bool, measured string) {
	target, found := pick(rng, l.targets(checkScale))
	if !found {
		return false, noTarget
	}
	return target.Scale(ctx, to, lasts)
}

// FailSink takes a group's sink down until it has refused a write, and for lasts more.
func (l *Load) FailSink(ctx context.Context, lasts time.Duration, rng *rand.Rand) (landed bool, measured string) {
	group, found := pick(rng, l.groupsThatPass(checkSink))
	if !found {
		return false, noTarget
	}
	return group.FailSink(ctx, lasts)
}

// SendUndecodable sends a record that no consumer can decode. If a group waits for a correction, that is published
// lasts after a consumer has met the record.
func (l *Load) SendUndecodable(ctx context.Context, lasts time.Duration) (landed bool, measured string) {
	bad, sent := l.producers.Poison(ctx)
	if !sent {
		return false, "no producer sent a record"
	}
	landed = wait.Until(ctx, environment.FaultTimeout, func() bool {
		return slices.ContainsFunc(l.groups, func(g *consume.Group) bool { return g.MetUndecodable(bad.ID) })
	})
	measured = fmt.Sprintf("a consumer could not decode record %d", bad.ID)
	if !landed {
		measured = fmt.Sprintf("no consumer met record %d", bad.ID)
	}
	replays := slices.ContainsFunc(l.groups, func(g *consume.Group) bool { return g.Spec.Replays() })
	if wait.For(ctx, lasts) && replays {
		if err := l.publishCorrection(ctx, bad); err != nil && ctx.Err() == nil {
			l.env.Fail(fmt.Errorf("publish a correction: %w", err))
		}
	}
	return landed, measured
}

func (l *Load) publishCorrection(ctx context.Context, bad record.Record) error {
	ctx, cancel := context.WithTimeout(ctx, stallTimeout)
	defer cancel()
	// Each correction has a sender of its own, since two that overlap are in no order.
	label := fmt.Sprintf("operator of record %d", bad.ID)
	client, err := l.env.HarnessClient(ctx, label, kgo.AllowIdempotentProduceCancellation())
	if err != nil {
		return err
	}
	defer client.Close()
	h := l.env.History
	correction, send := l.env.Derive(bad, spec.ReplayTopic(l.env.Topic), h.Name(label), 1)
	h.Record(send)
	err = client.ProduceSync(ctx, correction).FirstErr()
	h.Record(l.env.SentEvent(correction, err))
	return err
}

// targets returns the application if there is one, and otherwise the groups that pass check.
func (l *Load) targets(check func(Group) error) []faultTarget {
	if l.service != nil {
		return []faultTarget{l.service.instances}
	}
	var targets []faultTarget
	for _, g := range l.groupsThatPass(check) {
		targets = append(targets, g)
	}
	return targets
}

func (l *Load) groupsThatPass(check func(Group) error) []*consume.Group {
	return slices.DeleteFunc(slices.Clone(l.groups), func(g *consume.Group) bool { return check(g.Spec) != nil })
}

func pick[T any](rng *rand.Rand, from []T) (picked T, found bool) {
	if len(from) == 0 {
		return picked, false
	}
	return from[rng.IntN(len(from))], true
}
