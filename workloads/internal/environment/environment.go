package environment

import (
	"context"
	"math"
	"net"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/clusters/tap"
	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/child"
	"github.com/ordeal-harness/ordeal/internal/util/secret"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// FaultTimeout bounds how long a fault waits for its moment.
const FaultTimeout = 20 * time.Second

// Environment is safe for concurrent use once its fields are set.
type Environment struct {
	Seeds []string
	// Direct dials a broker and not its proxy.
	Direct func(ctx context.Context, network, addr string) (net.Conn, error)
	// Taps follows the requests of the application's instances, and of drivers.
	Taps        *tap.Taps
	CreateTopic func(ctx context.Context, topic string) error

	// Topic is the producers' topic.
	Topic    string
	Seed     int64
	Duration time.Duration
	Entities []Entity
	// RecordSize is the length of every value.
	RecordSize int
	// Application, if set, is the first stage of the user's program. It gives records their form.
	Application *spec.Application
	// FindID is set if that stage writes the records itself, and finds the id in one.
	FindID func(*kgo.Record) uint64
	// Drivers holds the command of each client that has one.
	Drivers map[drivers.Client][]string

	History *history.Writer
	// Dir is the run's folder.
	Dir string
	// Secrets must mask all that a child process says, before it is stored or quoted.
	Secrets *secret.Set
	// Fail ends the run with a failure of the harness itself.
	Fail func(error)

	// IDs, Txns and Ops hold the last number given out.
	IDs, Txns, Ops atomic.Uint64
	// Sent and Acked count the producers' records, and Processed the effects of all groups.
	Sent, Acked, Processed atomic.Int64

	// Inputs holds what Encode has written for the application.
	Inputs Inputs

	codecs codecs
	began  atomic.Pointer[time.Time]
	drains atomic.Int32
}

// Log returns the log of a child process, such as "producer 1.2". It shares a file with those that it replaces.
func (e *Environment) Log(label string) *child.Log {
	slot, _, _ := strings.Cut(label, ".")
	name := strings.ReplaceAll(slot, " ", "-") + ".log"
	return &child.Log{Path: filepath.Join(e.Dir, "logs", name), Secrets: e.Secrets}
}

// Begin starts the clock of the load.
func (e *Environment) Begin() { e.began.Store(new(time.Now())) }

// Elapsed is the time since Begin, or zero before it.
func (e *Environment) Elapsed() time.Duration {
	if began := e.began.Load(); began != nil {
		return time.Since(*began)
	}
	return 0
}

// BeginDrain makes Draining true until end is called. Drains may overlap.
func (e *Environment) BeginDrain() (end func()) {
	e.drains.Add(1)
	return func() { e.drains.Add(-1) }
}

// Draining says that consumers are to catch up, and so to skip the delays that stand for their work.
func (e *Environment) Draining() bool { return e.drains.Load() > 0 }

// Timing holds the properties that producers and consumers have in common.
type Timing struct{ RequestTimeout, RetryBackoff, MetadataMaxAge time.Duration }

// ClientOptions returns those that every client has.
func (e *Environment) ClientOptions(ctx context.Context, name string, t Timing) []kgo.Opt {
	return []kgo.Opt{
		kgo.SeedBrokers(e.Seeds...),
		kgo.WithContext(ctx),
		kgo.ClientID(name),
		kgo.DisableClientMetrics(),
		kgo.RequestTimeoutOverhead(t.RequestTimeout),
		kgo.RetryBackoffFn(func(int) time.Duration { return t.RetryBackoff }),
		kgo.MetadataMinAge(100 * time.Millisecond),
		kgo.MetadataMaxAge(t.MetadataMaxAge),
		kgo.UnknownTopicRetries(-1),
	}
}

// TransactionOptions returns those of a client with transactions. Such a client dies of a request that it gives up, so
// franz-go's time limit ends the retries, as with its default back-off, and not their number.
func TransactionOptions(id string, timeout time.Duration) []kgo.Opt {
	return []kgo.Opt{kgo.TransactionalID(id), kgo.TransactionTimeout(timeout), kgo.RequestRetries(math.MaxInt32)}
}

// HarnessClient opens a client of the harness's own, which no fault between clients and brokers reaches.
func (e *Environment) HarnessClient(ctx context.Context, name string, more ...kgo.Opt) (*kgo.Client, error) {
	timing := Timing{RequestTimeout: 3 * time.Second, RetryBackoff: 100 * time.Millisecond, MetadataMaxAge: time.Second}
	options := e.ClientOptions(ctx, name, timing)
	options = append(options, kgo.Dialer(e.Direct), kgo.FetchMaxBytes(spec.HarnessFetchBytes))
	options = append(options, kgo.AlwaysRetryEOF()) // a published port accepts and then closes while its broker is dead
	return kgo.NewClient(append(options, more...)...)
}
