package workloads

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
	"github.com/ordeal-harness/ordeal/workloads/internal/capacity"
	"github.com/ordeal-harness/ordeal/workloads/internal/consume"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/observe"
	"github.com/ordeal-harness/ordeal/workloads/internal/produce"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

const (
	joinTimeout     = time.Minute
	positionTimeout = 10 * time.Second
	// headStart is the longest that consumers wait for the first acknowledgement.
	headStart = time.Second
)

// Start starts the consumers and the producers, and returns when every partition has an owner. After an error nothing
// is left running.
func Start(ctx context.Context, c Config, env Env) (*Load, error) {
	if err := cmp.Or(c.Validate(), c.checkClients()); err != nil {
		return nil, err
	}
	stages := c.stages(env.Topic)
	for i := range stages {
		stages[i].Application.Record = env.Secrets.Reveal(stages[i].Application.Record)
	}
	shared, err := c.environment(ctx, env)
	if err != nil {
		return nil, err
	}
	producers, groups := c.resolved()
	topics := c.Topics(env.Topic)
	l := &Load{env: shared, spec: producers, finalTopics: topics}
	for _, stage := range stages {
		l.stages = append(l.stages, stage.Application)
	}
	if c.Application != nil {
		shared.Application = &l.stages[0]
		l.finalTopics = []string{env.Topic} // its outputs are in the history as effects, and not as records
	}
	ctx, l.cancel = context.WithCancel(ctx)
	l.observer, err = observe.New(ctx, shared, topics)
	if err != nil {
		l.cancel()
		return nil, err
	}
	l.watchers.Go(func() {
		if err := capacity.Watch(ctx); err != nil {
			env.Fail(err)
		}
	})
	if env.Shrinks {
		l.observer.Follow(ctx, &l.watchers)
	}
	if c.Application == nil {
		err = l.startClients(ctx, groups)
	} else {
		err = l.startService(ctx, stages)
	}
	if err != nil {
		return nil, errors.Join(err, l.Close())
	}
	env.History.Record(history.Event{Type: history.Phase, Text: env.History.Name(history.PhaseLoad)})
	shared.Begin()
	l.startSampling(ctx)
	return l, nil
}

func (c Config) environment(ctx context.Context, env Env) (*environment.Environment, error) {
	commands, err := c.drivers(ctx, func(string) {})
	if err != nil {
		return nil, err
	}
	producers, _ := c.resolved()
	return &environment.Environment{
		Seeds:       env.Seeds,
		Direct:      env.Direct,
		Taps:        env.Taps,
		CreateTopic: env.CreateTopic,
		Topic:       env.Topic,
		Seed:        env.Seed,
		Duration:    env.Duration,
		Entities:    produce.Entities(producers.Shared(), env.History),
		RecordSize:  producers.Shared().RecordSize,
		Drivers:     commands,
		History:     env.History,
		Dir:         env.Dir,
		Secrets:     env.Secrets,
		Fail:        env.Fail,
	}, nil
}

func (l *Load) startClients(ctx context.Context, groups []Group) error {
	// A group that starts at the latest offset would miss what is sent while it forms.
	groupsFirst := slices.ContainsFunc(groups, startsAtEnd)
	if !groupsFirst {
		// On a new cluster, the first write and the first group each make the brokers load much code. Together both
		// are slow.
		l.startProducers(ctx)
		wait.Until(ctx, headStart, func() bool { return l.env.Acked.Load() > 0 || l.spec.Driven() })
	}
	if err := l.startReaders(ctx, groups); err != nil {
		return err
	}
	if err := l.awaitReaders(ctx); err != nil {
		return err
	}
	if groupsFirst {
		l.awaitPositions(ctx)
		l.startProducers(ctx)
	}
	if l.spec.Driven() {
		// A driver takes a while to start. An early fault would meet its first batches, which Kafka can lose on a new
		// partition (KAFKA-15591). One that never gets there shows as a stall.
		wait.Until(ctx, joinTimeout, l.producers.Answered)
	}
	return nil
}

// hasStoredOffsets says whether a group starts as one that has run before. One with a library's defaults does, since
// most of those start at the end.
func hasStoredOffsets(g Group) bool {
	return g.StoredOffsets || g.Defaults == spec.Library && g.Client.Driven() && g.Commit != spec.Never
}

func startsAtEnd(g Group) bool { return g.Config.OffsetReset == spec.Latest && !hasStoredOffsets(g) }

// awaitPositions waits until the drivers that start at the end have found it. The requests of one that does not use its
// client.id cannot show that, and it gets the whole time.
func (l *Load) awaitPositions(ctx context.Context) {
	for _, g := range l.groups {
		if startsAtEnd(g.Spec) && g.Spec.Client.Driven() && !g.Spec.Shares() && g.Spec.StartAt == 0 {
			wait.Until(ctx, positionTimeout, func() bool {
				partitions, err := l.observer.Partitions(ctx, g.Spec.InputTopic(l.env.Topic))
				return err == nil && g.Reading() >= len(partitions)
			})
		}
	}
}

func (l *Load) startProducers(ctx context.Context) {
	ctx, l.killSenders = context.WithCancel(ctx)
	l.producers = produce.Start(ctx, l.env, l.spec)
	l.senders = l.producers
}

func (l *Load) startReaders(ctx context.Context, groups []Group) error {
	for _, g := range groups {
		if g.Shares() {
			if err := l.observer.SetShareGroup(ctx, g.ID(l.env.Topic), g.GroupConfig()); err != nil {
				return err
			}
		}
		if hasStoredOffsets(g) {
			if err := l.observer.CommitStart(ctx, g.ID(l.env.Topic), g.InputTopic(l.env.Topic)); err != nil {
				return err
			}
		}
		group, err := consume.Start(ctx, l.env, g)
		if err != nil {
			return err
		}
		l.groups = append(l.groups, group)
	}
	return nil
}

func (l *Load) awaitReaders(ctx context.Context) error {
	for i, r := range l.readers() {
		if l.groups[i].Spec.StartAt > 0 {
			continue
		}
		if !wait.Until(ctx, joinTimeout, func() bool { return r.Joined() && l.ownsAll(ctx, r.Progress()) }) {
			err := fmt.Errorf("%s was not at work after %s%s", r.Progress().Label, joinTimeout, r.Diagnose())
			return errors.Join(err, ctx.Err())
		}
	}
	for _, g := range l.groups {
		if g.Spec.Config.Protocol == spec.NewProtocol && g.Spec.StartAt == 0 {
			if err := l.observer.CheckNewProtocol(ctx, g.ID()); err != nil {
				return err
			}
		}
	}
	return nil
}

// ownsAll says whether a reader has a position in every partition of its topics, as far as it can be asked.
func (l *Load) ownsAll(ctx context.Context, p environment.Progress) bool {
	if p.Inferred {
		return true
	}
	partitions, err := l.observer.Partitions(ctx, p.Topics...)
	return err == nil && !slices.ContainsFunc(partitions, func(tp environment.TopicPartition) bool {
		_, owned := p.Positions[tp]
		return !owned
	})
}

// startSampling samples the logs and the groups' offsets. Those are recorded for a group whose commits are all in the
// history.
func (l *Load) startSampling(ctx context.Context) {
	recorded := map[string]bool{}
	for _, g := range l.groups {
		if g.Spec.CommitsToKafka() {
			recorded[g.ID()] = !g.Spec.Client.Driven()
		}
	}
	for _, a := range l.stages {
		if a.HasEffects() && !a.Shares() {
			recorded[a.Group] = false
		}
	}
	ctx, l.stopSampling = context.WithCancel(ctx)
	l.watchers.Go(func() { l.observer.Sample(ctx, recorded) })
}
