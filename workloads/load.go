package workloads

import (
	"context"
	"errors"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/ordeal-harness/ordeal/clusters/tap"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/secret"
	"github.com/ordeal-harness/ordeal/workloads/internal/consume"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/observe"
	"github.com/ordeal-harness/ordeal/workloads/internal/produce"
	"github.com/ordeal-harness/ordeal/workloads/internal/service"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// Env is what a Load needs from its run.
type Env struct {
	// Seeds are the addresses that clients bootstrap from.
	Seeds []string
	// Direct dials the broker that advertises an address, around any proxy.
	Direct func(ctx context.Context, network, addr string) (net.Conn, error)
	// Taps follows the requests of the application's instances, and of drivers.
	Taps *tap.Taps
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
	// Shrinks says that Topic may lose records on purpose, so that it must be read as it is written.
	Shrinks bool
	// Fail is told of a failure of the workload's own, such as a sink's full disk. The run must end.
	Fail func(error)
}

// Load is a running workload.
type Load struct {
	env     *environment.Environment
	spec    spec.ProducerList
	senders senders
	// producers are the senders, or nil if the application is driven.
	producers *produce.Producers
	observer  *observe.Observer
	// A Load has groups or a service, and not both.
	groups  []*consume.Group
	service *service.Service
	// stages are those of the service, resolved.
	stages []Application
	// finalTopics are those of the final read.
	finalTopics []string

	cancel, killSenders, stopSampling context.CancelFunc
	watchers                          sync.WaitGroup
}

// senders is what makes the load: the producers, or the callers of a driven application.
type senders interface {
	Stop()
	Ended() bool
	Wait()
}

// readers returns whatever the end of a run waits for: the groups, or the application's stages.
func (l *Load) readers() (all []reader) {
	for _, g := range l.groups {
		if g.Spec.Shares() {
			all = append(all, shareReader{g, l.observer})
		} else {
			all = append(all, g)
		}
	}
	if gateway := l.gateway(); gateway != nil {
		all = append(all, gateway)
	}
	if l.service != nil {
		for _, stage := range l.service.Stages {
			all = append(all, stage)
		}
	}
	return all
}

// gateway is nil unless the application is driven.
func (l *Load) gateway() *service.Gateway {
	if l.service == nil {
		return nil
	}
	return l.service.Gateway
}

// StopProducers has the producers invoke no more sends. Those under way go on.
func (l *Load) StopProducers() { l.senders.Stop() }

// Progress counts the producers' records, and the effects of all groups.
func (l *Load) Progress() (sent, acked, processed int64) {
	return l.env.Sent.Load(), l.env.Acked.Load(), l.env.Processed.Load()
}

// Coordinated returns a group id and a transactional id that are in use, where there are any.
func (l *Load) Coordinated() (group, transactionalID string) {
	if l.spec.Transactional() {
		transactionalID = l.producers.FirstTransactionalID()
	}
	if l.service != nil {
		group = l.service.Group()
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

// Close ends every client abruptly, closes the sinks, and runs the application's `after`.
func (l *Load) Close() (err error) {
	l.cancel()
	if l.senders != nil {
		l.senders.Wait()
	}
	if l.service != nil {
		err = l.service.Close()
	}
	for _, g := range l.groups {
		err = errors.Join(err, g.Close())
	}
	l.watchers.Wait()
	l.observer.ForgetShareGroups()
	l.observer.Close()
	l.env.CloseCodecs()
	return err
}
