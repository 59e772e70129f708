package workloads

import (
	"context"
	"errors"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/ordeal-harness/ordeal/clusters/readers"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/secret"
	"github.com/ordeal-harness/ordeal/workloads/internal/application"
	"github.com/ordeal-harness/ordeal/workloads/internal/consume"
	"github.com/ordeal-harness/ordeal/workloads/internal/effects"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/observe"
	"github.com/ordeal-harness/ordeal/workloads/internal/produce"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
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

// Load is a running workload.
type Load struct {
	env       *environment.Environment
	spec      spec.Producers
	producers *produce.Producers
	observer  *observe.Observer
	// A Load has groups or a service, and not both.
	groups  []*consume.Group
	service *service
	// finalTopics are those of the final read.
	finalTopics []string

	cancel, killProducers, stopSampling context.CancelFunc
	watchers                            sync.WaitGroup
}

// service is the user's program: its running instances, and the record of their effects.
type service struct {
	instances *application.Instances
	*effects.Recorder
	run effects.Run
}

// Progress has a position only where the last sentinel has had its effect.
func (s *service) Progress() environment.Progress {
	positions := environment.Offsets{}
	for tp, sentinel := range s.run.Observer.Sentinels() {
		if s.Processed().Has(sentinel.ID) {
			positions[tp] = sentinel.Offset + 1
		}
	}
	return environment.Progress{
		Label: "the application", Topics: []string{s.run.Env.Topic},
		Positions: positions, Inferred: true, Processed: s.Processed(),
	}
}

// CheckIdle returns nil if every effect is seen, and no more are to be expected.
func (s *service) CheckIdle(ctx context.Context) error {
	quiet := func() bool { return time.Since(s.LastEffect()) > s.run.Env.Application.QuietPeriod }
	if quiet() {
		if err := s.CheckCaughtUp(ctx); err != nil || quiet() {
			return err
		}
	}
	return errors.New("the application still holds records")
}

// Diagnose ends a sentence with what the program printed last.
func (s *service) Diagnose() string { return ". " + s.Trouble() + s.instances.LogTail() }

// Stop ends the recording first, since what a dying program writes is no part of the run.
func (s *service) Stop() {
	s.Recorder.Stop()
	s.instances.Stop()
}

// readers returns whatever reads the producers' records: the groups, or the service.
func (l *Load) readers() []reader {
	if l.service != nil {
		return []reader{l.service}
	}
	var all []reader
	for _, g := range l.groups {
		all = append(all, g)
	}
	return all
}

// StopProducers has the producers invoke no more sends. Those under way go on.
func (l *Load) StopProducers() { l.producers.Stop() }

// Progress counts the producers' records, and the effects of all groups.
func (l *Load) Progress() (sent, acked, processed int64) {
	return l.env.Sent.Load(), l.env.Acked.Load(), l.env.Processed.Load()
}

// Coordinated returns a group id and a transactional id that are in use, where there are any.
func (l *Load) Coordinated() (group, transactionalID string) {
	if l.spec.Transactions != nil {
		transactionalID = l.producers.TransactionalID(0)
	}
	if l.service != nil {
		group = spec.ApplicationGroup(l.env.Topic)
	}
	for _, g := range slices.Backward(l.groups) {
		if usesCoordinator(g.Spec) {
			group = g.ID()
		}
		if g.Spec.Commit == spec.Transactional {
			transactionalID = g.InstanceID(0)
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
	if l.service != nil {
		l.service.Stop()
	}
	for _, g := range l.groups {
		err = errors.Join(err, g.Close())
	}
	l.watchers.Wait()
	l.observer.Close()
	l.env.CloseCodecs()
	return err
}
