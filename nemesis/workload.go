package nemesis

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
)

// Workload is the running clients, as faults reach them. A method that returns landed and measured injects a fault,
// holds it and repairs it. It says whether the fault met the workload, and how that is known.
type Workload interface {
	Producers
	Consumers
	Receiver
	// Coordinated returns a group id and a transactional id that are in use.
	Coordinated() (group, transactionalID string)
}

// Producers is the part of a Workload that sends.
type Producers interface {
	CrashProducer(ctx context.Context, down time.Duration, rng *rand.Rand) (landed bool, measured string)
	SendUndecodable(ctx context.Context, lasts time.Duration) (landed bool, measured string)
	// Grow calls add, and does what the workload is set to do around added partitions.
	Grow(ctx context.Context, add func() error) (landed bool, measured string, err error)
}

// groupKey describes the key `group`, which every fault on consumers has.
const groupKey = "The consumer group or the application's stage that it hits, by its name. " +
	"The default is a seeded choice."

// Consumers is the part of a Workload that reads. An empty group leaves the choice to rng.
type Consumers interface {
	CrashConsumer(
		ctx context.Context, group, aim string, down time.Duration, rng *rand.Rand,
	) (landed bool, measured string)
	FreezeConsumer(
		ctx context.Context, group string, pastSession bool, lasts time.Duration, rng *rand.Rand,
	) (landed bool, measured string)
	RestartConsumers(
		ctx context.Context, group string, grace, down time.Duration, rng *rand.Rand,
	) (landed bool, measured string)
	ScaleConsumers(
		ctx context.Context, group string, to int, lasts time.Duration, rng *rand.Rand,
	) (landed bool, measured string)
	FailSink(ctx context.Context, group string, lasts time.Duration, rng *rand.Rand) (landed bool, measured string)
	DeleteOffsets(ctx context.Context, group string, down time.Duration, rng *rand.Rand) (landed bool, measured string)
}

// Preconditions is the workload's configuration, as validation asks about it. Each method returns nil if the workload
// gives a fault or a role something to hit, and otherwise a clause that can follow "because".
type Preconditions interface {
	ConsumerPreconditions
	CheckSendUndecodable() error
	CheckGroupCoordinator() error
	CheckShareGroup() error
	CheckTransactions() error
	CheckReceiver() error
	CheckServiceProduces() error
	// CheckWritesAtMost is about all topics of a load that lasts so long.
	CheckWritesAtMost(bytes int64, duration time.Duration) error
}

// ConsumerPreconditions has a check for each method of Consumers.
type ConsumerPreconditions interface {
	CheckCrashConsumer(group string, aimed bool) error
	CheckRestartConsumers(group string) error
	CheckFreezeConsumer(group string) error
	CheckScaleConsumers(group string) error
	CheckFailSink(group string) error
	CheckDeleteOffsets(group string) error
}

// workloadProof is the result of a fault that the workload injected into itself.
func workloadProof(landed bool, measured string) (clusters.Proof, error) {
	return clusters.Proof{Landed: landed, Measured: measured}, nil
}
