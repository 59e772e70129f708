package workloads

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/ordeal-harness/ordeal/clusters/readers"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/secret"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
	"github.com/ordeal-harness/ordeal/workloads/internal/application"
	"github.com/ordeal-harness/ordeal/workloads/internal/capacity"
	"github.com/ordeal-harness/ordeal/workloads/internal/consume"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/observe"
	"github.com/ordeal-harness/ordeal/workloads/internal/produce"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

const (
	joinTimeout = time.Minute
	// headStart is the longest that readers wait for the first acknowledgement.
	headStart = time.Second
)

// Env is what a Load needs from its run.
type Env struct {
	// Seeds are the addresses that clients bootstrap from.
	Seeds []string
	// Direct dials the broker that advertises an address, around any proxy.
	Direct func(ctx context.Context, network, addr string) (net.Conn, error)
	// Readers lists the connections through the proxies that are fetching records. It is nil without proxies.
	Readers func() []*readers.Conn
	// Topic is the producers' topic. All of Config.Topics must exist.
	Topic string
	// CreateTopic creates one more, for the probe that follows a stall.
	CreateTopic func(ctx context.Context, topic string) error
	Seed        int64
	Duration    time.Duration
	// Dir is the folder for the sinks' files, and for the logs of child processes.
	Dir     string
	History *history.Writer
	// Secrets fills in the application's variables, and masks what child processes print.
	Secrets *secret.Set
	// Fail is told of a failure of the workload's own, such as a sink's full disk. The run must end.
	Fail func(error)
}

// reader is a consumer group, or the user's application.
type reader interface {
	ID() string
	Label() string
	// Blind says that Positions knows a partition only after a record of it.
	Blind() bool
	Reads(topic string) bool
	Joined() bool
	Positions() map[consume.Place]int64
	// Finished holds the ids of the producers' records that it has processed at least once.
	Finished() *environment.IDSet
	Idle() bool
	Trouble() string
	Hurry() (relax func())
	Crash(ctx context.Context, down time.Duration) (landed bool, measured string)
	Freeze(ctx context.Context, lasts time.Duration) (landed bool, measured string)
	Scale(ctx context.Context, to int, lasts time.Duration) (landed bool, measured string)
	Stop()
	Conclude(ends map[consume.Place]int64) error
	Close() error
}

// Load is a running workload.
type Load struct {
	env         Env
	environment *environment.Environment
	spec        spec.Producers
	producers   *produce.Producers
	groups      []*consume.Group
	application *application.Application
	// readers holds the groups, or the application.
	readers  []reader
	observer *observe.Observer

	cancel, killProducers, stopSampling context.CancelFunc
	watchers                            sync.WaitGroup
}

// Start starts the consumers and the producers, and returns when every partition has an owner.
// After an error nothing is left running.
func Start(ctx context.Context, c Config, env Env) (_ *Load, err error) {
	if err := cmp.Or(c.Validate(), c.checkClients()); err != nil {
		return nil, err
	}
	producers, groups := c.resolved()
	commands, err := c.drivers(ctx, func(string) {})
	if err != nil {
		return nil, err
	}
	l := &Load{env: env, spec: producers, environment: &environment.Environment{
		Seeds: env.Seeds, Direct: env.Direct, Topic: env.Topic, Seed: env.Seed, Duration: env.Duration, History: env.History,
		Entities: produce.Entities(producers, env.History), RecordSize: producers.RecordSize, Fail: env.Fail,
		Application: c.application(), Drivers: commands, Dir: env.Dir, Secrets: env.Secrets, Readers: env.Readers,
	}}
	if a := l.environment.Application; a != nil {
		a.Record = env.Secrets.Reveal(a.Record)
	}
	ctx, l.cancel = context.WithCancel(ctx)
	if l.observer, err = observe.New(ctx, l.environment, c.Topics(env.Topic)); err != nil {
		l.cancel()
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, l.Close())
		}
	}()
	l.watchers.Go(func() {
		if err := capacity.Watch(ctx); err != nil {
			env.Fail(err)
		}
	})
	sampling, stopSampling := context.WithCancel(ctx)
	producing, killProducers := context.WithCancel(ctx)
	l.stopSampling, l.killProducers = stopSampling, killProducers
	// A group that starts at the latest offset would miss what is sent while it forms.
	groupsFirst := slices.ContainsFunc(groups, func(g Group) bool { return g.Config.OffsetReset == spec.Latest && !g.Client.Driven() })
	if !groupsFirst {
		// On a new cluster, the first write and the first group each have the brokers load much code.
		// Together both are slow.
		l.producers = produce.Start(producing, l.environment, producers)
		wait.Until(ctx, headStart, func() bool { return l.environment.Acked.Load() > 0 || producers.Client.Driven() })
	}
	sampled, err := l.startReaders(ctx, groups)
	if err != nil {
		return nil, err
	}
	if err := l.awaitGroups(ctx); err != nil {
		return nil, err
	}
	if groupsFirst {
		l.producers = produce.Start(producing, l.environment, producers)
	}
	if producers.Client.Driven() {
		// A driver takes a while to start. An early fault would meet its first batches, which Kafka
		// can lose on a new partition (KAFKA-15591). One that never gets there shows as a stall.
		wait.Until(ctx, joinTimeout, l.producers.Answered)
	}
	env.History.Record(history.Event{Type: history.Phase, Text: env.History.Name(history.PhaseLoad)})
	l.environment.Begin()
	l.watchers.Go(func() { l.observer.Sample(sampling, sampled) })
	return l, nil
}

// startReaders returns the groups whose commits are all in the history, and so can be sampled.
func (l *Load) startReaders(ctx context.Context, groups []Group) (sampled []string, err error) {
	topic := l.env.Topic
	for _, g := range groups {
		if g.Client.Driven() && g.Commit != spec.Never && (g.Defaults == spec.Library || g.Config.OffsetReset == spec.Latest) {
			if err := l.observer.Resume(ctx, g.ID(topic), g.InputTopic(topic)); err != nil {
				return nil, err
			}
		}
		group, err := consume.Start(ctx, l.environment, g)
		if err != nil {
			return nil, err
		}
		l.groups, l.readers = append(l.groups, group), append(l.readers, group)
		if g.Commit != spec.InSink && g.Commit != spec.Never && !group.Blind() {
			sampled = append(sampled, group.ID())
		}
	}
	if l.environment.Application == nil {
		return sampled, nil
	}
	if err := l.observer.Resume(ctx, spec.ApplicationGroup(topic), topic); err != nil {
		return nil, err
	}
	if l.application, err = application.Start(ctx, l.observer); err == nil {
		l.readers = append(l.readers, l.application)
	}
	return nil, err
}

func (l *Load) awaitGroups(ctx context.Context) error {
	for _, g := range l.readers {
		if !wait.Until(ctx, joinTimeout, func() bool {
			if joined := g.Joined(); !joined || g.Blind() {
				return joined
			}
			places, err := l.observer.Places(ctx)
			positions := g.Positions()
			return err == nil && !slices.ContainsFunc(places, func(place consume.Place) bool {
				_, owned := positions[place]
				return g.Reads(place.Topic) && !owned
			})
		}) {
			return errors.Join(fmt.Errorf("%s was not at work after %s%s", g.Label(), joinTimeout, g.Trouble()), ctx.Err())
		}
	}
	for _, g := range l.groups {
		if g.Spec.Config.Protocol == spec.NewProtocol {
			if err := l.observer.UsesNewProtocol(ctx, g.ID()); err != nil {
				return err
			}
		}
	}
	return nil
}

// StopProducers has the producers invoke no more sends. Those under way go on.
func (l *Load) StopProducers() { l.producers.Stop() }

// Progress counts the producers' records, and the effects of all groups.
func (l *Load) Progress() (sent, acked, processed int64) {
	return l.environment.Sent.Load(), l.environment.Acked.Load(), l.environment.Processed.Load()
}

// Coordinated returns a group id and a transactional id that are in use, where there are any.
func (l *Load) Coordinated() (group, transactionalID string) {
	if l.spec.Transactions != nil {
		transactionalID = l.producers.TransactionalID(0)
	}
	if l.application != nil {
		group = l.application.ID()
	}
	for _, g := range slices.Backward(l.groups) {
		if usesCoordinator(g.Spec) {
			group = g.ID()
		}
		if g.Spec.Commit == spec.Transactional {
			transactionalID = g.TransactionalID(0)
		}
	}
	return group, transactionalID
}

// Close ends every client abruptly, and closes the sinks.
func (l *Load) Close() (err error) {
	l.cancel()
	if l.producers != nil {
		l.producers.Wait()
	}
	for _, g := range l.readers {
		err = errors.Join(err, g.Close())
	}
	l.watchers.Wait()
	l.observer.Close()
	return err
}
