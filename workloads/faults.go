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

// Break makes an application fault, holds it for about lasts, and repairs it. to is the number of
// members for scale-consumers. It says whether the fault landed, and how that is known.
func (l *Load) Break(ctx context.Context, kind string, to int, lasts time.Duration, rng *rand.Rand) (landed bool, measured string) {
	switch kind {
	case crashProducer:
		return l.producers.Crash(ctx, lasts, rng)
	case poison:
		return l.poison(ctx, lasts)
	}
	open := slices.DeleteFunc(slices.Clone(l.readers), func(r reader) bool {
		g, isGroup := r.(*consume.Group)
		return isGroup && immune(g.Spec, kind) != ""
	})
	if len(open) == 0 {
		return false, "no group can take this fault"
	}
	switch g := open[rng.IntN(len(open))]; kind {
	case crashConsumer:
		return g.Crash(ctx, lasts)
	case freezeConsumer:
		return g.Freeze(ctx, lasts)
	case scaleConsumers:
		return g.Scale(ctx, to, lasts)
	case sinkOutage:
		if group, hasSink := g.(*consume.Group); hasSink {
			return group.Outage(ctx, lasts)
		}
	}
	return false, kind + " is not an application fault"
}

// poison sends a record that cannot be decoded, and its correction lasts after a group has met it.
func (l *Load) poison(ctx context.Context, lasts time.Duration) (landed bool, measured string) {
	bad, sent := l.producers.Poison(ctx)
	if !sent {
		return false, "no producer sent a record"
	}
	landed = wait.Until(ctx, environment.Patience, func() bool {
		return slices.ContainsFunc(l.groups, func(g *consume.Group) bool { return g.Met(bad.ID) })
	})
	measured = fmt.Sprintf("a consumer could not decode record %d", bad.ID)
	if !landed {
		measured = fmt.Sprintf("no consumer met record %d", bad.ID)
	}
	if wait.For(ctx, lasts) && slices.ContainsFunc(l.groups, func(g *consume.Group) bool { return g.Spec.Replays() }) {
		if err := l.correct(ctx, bad); err != nil && ctx.Err() == nil {
			l.env.Fail(fmt.Errorf("publish a correction: %w", err))
		}
	}
	return landed, measured
}

func (l *Load) correct(ctx context.Context, bad record.Record) error {
	ctx, cancel := context.WithTimeout(ctx, stallAfter)
	defer cancel()
	// Each correction has an operator of its own, since two that overlap are in no order.
	label := fmt.Sprintf("operator of record %d", bad.ID)
	client, err := l.environment.Harness(ctx, label, kgo.AllowIdempotentProduceCancellation())
	if err != nil {
		return err
	}
	defer client.Close()
	h := l.env.History
	correction, send := l.environment.Derive(bad, spec.ReplayTopic(l.env.Topic), h.Name(label), 1)
	h.Record(send)
	err = client.ProduceSync(ctx, correction).FirstErr()
	h.Record(l.environment.Ended(correction, err, true))
	return err
}
