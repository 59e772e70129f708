package nemesis

import (
	"context"
	"errors"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
)

const second = time.Second

var (
	docker   = clusters.Host{Kind: clusters.Docker}
	embedded = clusters.Host{Kind: clusters.Embedded}
	external = clusters.Host{Kind: clusters.External}

	defaultSetup = Setup{
		Cluster:  clusters.Spec{Brokers: 3, Controllers: 1},
		Topic:    clusters.Topic{Partitions: 3},
		Duration: 60 * second,
		Workload: noWorkload{},
	}
)

// noWorkload meets every precondition, and has no clients for a fault to hit.
type noWorkload struct {
	Producers
	Consumers
	Receiver
}

func (noWorkload) Grow(_ context.Context, add func() error) (bool, string, error) {
	return true, "", add()
}

func (noWorkload) Coordinated() (string, string)         { return "group", "txn" }
func (noWorkload) CheckCrashConsumer(string, bool) error { return nil }
func (noWorkload) CheckRestartConsumers(string) error    { return nil }
func (noWorkload) CheckFreezeConsumer(string) error      { return nil }
func (noWorkload) CheckScaleConsumers(string) error      { return nil }
func (noWorkload) CheckFailSink(string) error            { return nil }
func (noWorkload) CheckSendUndecodable() error           { return nil }
func (noWorkload) CheckGroupCoordinator() error          { return nil }
func (noWorkload) CheckReceiver() error                  { return nil }
func (noWorkload) CheckServiceProduces() error           { return errors.New("there is no application") }
func (noWorkload) CheckShareGroup() error                { return errors.ErrUnsupported }
func (noWorkload) CheckTransactions() error              { return nil }
func (noWorkload) CheckDeleteOffsets(string) error       { return nil }

func (noWorkload) CheckWritesAtMost(int64, time.Duration) error { return nil }
