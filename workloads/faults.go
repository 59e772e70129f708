package workloads

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/internal/util/wait"
	"github.com/ordeal-harness/ordeal/workloads/internal/application"
	"github.com/ordeal-harness/ordeal/workloads/internal/consume"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/record"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// Each method in this file injects a fault, holds it and repairs it before it returns. landed says whether the
// fault met the workload, and measured says how that is known. rng chooses among the possible targets, unless
// group names one.

const noTarget = "no group can take this fault"

// CrashProducer kills a producer that has sends under way, or an instance of a driven application, and replaces it
// after down.
func (l *Load) CrashProducer(ctx context.Context, down time.Duration, rng *rand.Rand) (landed bool, measured string) {
	if gateway := l.gateway(); gateway != nil {
		return gateway.Instances.CrashSender(ctx, down)
	}
	return l.producers.Crash(ctx, down, rng)
}

// CrashConsumer kills a consumer in the middle of its work, and replaces it after down. Only an application takes an
// aim: Ordeal sees into its own consumers, and always kills one at its weakest moment.
func (l *Load) CrashConsumer(
	ctx context.Context, group, aim string, down time.Duration, rng *rand.Rand,
) (landed bool, measured string) {
	if stage, found := pick(rng, l.stagesThatPass(group, checkReads)); found {
		return stage.Crash(ctx, aim, down)
	}
	if g, found := pick(rng, l.groupsThatPass(group, checkCrash)); found {
		return g.Crash(ctx, down)
	}
	return false, noTarget
}

// FreezeConsumer suspends a consumer that has work, as a long garbage collection would, and then wakes it. Ordeal's
// own consumers always stay frozen past their session.
func (l *Load) FreezeConsumer(
	ctx context.Context, group string, pastSession bool, lasts time.Duration, rng *rand.Rand,
) (landed bool, measured string) {
	if stage, found := pick(rng, l.stagesThatPass(group, checkReads)); found {
		return stage.Freeze(ctx, lasts, pastSession)
	}
	if g, found := pick(rng, l.groupsThatPass(group, checkFreeze)); found {
		return g.Freeze(ctx, lasts)
	}
	return false, noTarget
}

// RestartConsumers replaces a group's members one at a time. Each has grace to shut down, and is replaced after down.
func (l *Load) RestartConsumers(
	ctx context.Context, group string, grace, down time.Duration, rng *rand.Rand,
) (landed bool, measured string) {
	if stage, found := pick(rng, l.stagesThatPass(group, anyStage)); found {
		return stage.Restart(ctx, grace, down)
	}
	if g, found := pick(rng, l.groupsThatPass(group, checkCrash)); found {
		return g.Restart(ctx, grace, down)
	}
	return false, noTarget
}

// ScaleConsumers changes a group's size to that many members, or by one if to is zero. It changes it back after
// lasts, unless that is zero.
func (l *Load) ScaleConsumers(
	ctx context.Context, group string, to int, lasts time.Duration, rng *rand.Rand,
) (landed bool, measured string) {
	if stage, found := pick(rng, l.stagesThatPass(group, checkReads)); found {
		return stage.Scale(ctx, to, lasts)
	}
	if g, found := pick(rng, l.groupsThatPass(group, checkScale)); found {
		return g.Scale(ctx, to, lasts)
	}
	return false, noTarget
}

// FailSink takes a group's sink down until it has refused a write, and for lasts more.
func (l *Load) FailSink(
	ctx context.Context, group string, lasts time.Duration, rng *rand.Rand,
) (landed bool, measured string) {
	if g, found := pick(rng, l.groupsThatPass(group, checkSink)); found {
		return g.FailSink(ctx, lasts)
	}
	return false, noTarget
}

// DeleteOffsets stops a group, since Kafka deletes the offsets of none that is active, deletes them, and starts the
// group again after down.
func (l *Load) DeleteOffsets(
	ctx context.Context, group string, down time.Duration, rng *rand.Rand,
) (landed bool, measured string) {
	measured = noTarget
	deleteOf := func(id string) func() {
		return func() {
			deleted, err := l.observer.DeleteOffsets(ctx, id)
			landed, measured = deleted > 0, fmt.Sprintf("%s lost its offsets in %d partitions", id, deleted)
			if err != nil {
				measured += ": " + err.Error()
			}
		}
	}
	if stage, found := pick(rng, l.stagesThatPass(group, checkStageOffsets)); found {
		stage.WhileDown(ctx, down, deleteOf(l.stages[slices.Index(l.service.Instances, stage)].Group))
	} else if g, found := pick(rng, l.groupsThatPass(group, checkOffsets)); found {
		g.WhileDown(ctx, down, deleteOf(g.ID()))
	}
	return landed, measured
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

func (l *Load) stagesThatPass(name string, check func(Application) error) (stages []*application.Instances) {
	for i, a := range l.stages {
		if stageIsNamed(a, name) && check(a) == nil {
			stages = append(stages, l.service.Instances[i])
		}
	}
	return stages
}

func (l *Load) groupsThatPass(name string, check func(Group) error) []*consume.Group {
	return slices.DeleteFunc(slices.Clone(l.groups), func(g *consume.Group) bool {
		return !groupIsNamed(g.Spec, name) || check(g.Spec) != nil
	})
}

func pick[T any](rng *rand.Rand, from []T) (picked T, found bool) {
	if len(from) == 0 {
		return picked, false
	}
	return from[rng.IntN(len(from))], true
}
