package environment

import (
	"context"
	"net"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/clusters/readers"
	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/child"
	"github.com/ordeal-harness/ordeal/internal/util/secret"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// Patience bounds the wait of a fault for its moment.
const Patience = 20 * time.Second

// Environment is safe for concurrent use once its fields are set.
type Environment struct {
	Seeds []string
	// Readers lists the connections that are fetching records. It may be nil.
	Readers func() []*readers.Conn
	// Direct dials a broker and not its proxy.
	Direct   func(ctx context.Context, network, addr string) (net.Conn, error)
	Topic    string
	Seed     int64
	Duration time.Duration
	History  *history.Writer
	Entities []Entity
	// RecordSize is the length of every value.
	RecordSize int
	// Application, if set, gives records the form in which the user's program reads them.
	Application *spec.Application
	// Drivers holds the command of each client that has one.
	Drivers map[drivers.Client][]string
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
	began                  atomic.Pointer[time.Time]
}

// Log returns the log of a child process, such as "producer 1.2". All lives of a seat share a file.
func (r *Environment) Log(label string) *child.Log {
	seat, _, _ := strings.Cut(label, ".")
	return &child.Log{Path: filepath.Join(r.Dir, "logs", strings.ReplaceAll(seat, " ", "-")+".log"), Secrets: r.Secrets}
}

// Begin starts the clock of the load.
func (r *Environment) Begin() { r.began.Store(new(time.Now())) }

// Elapsed is the time since Begin, or zero before it.
func (r *Environment) Elapsed() time.Duration {
	if began := r.began.Load(); began != nil {
		return time.Since(*began)
	}
	return 0
}

// Tuning holds the properties that producers and consumers have in common.
type Tuning struct{ RequestTimeout, RetryBackoff, MetadataMaxAge time.Duration }

// Options returns those that every client has.
func (r *Environment) Options(ctx context.Context, name string, t Tuning) []kgo.Opt {
	return []kgo.Opt{
		kgo.SeedBrokers(r.Seeds...), kgo.WithContext(ctx), kgo.ClientID(name), kgo.DisableClientMetrics(),
		// A proxy or a published port accepts and then closes while its broker is dead.
		kgo.AlwaysRetryEOF(),
		kgo.RequestTimeoutOverhead(t.RequestTimeout),
		kgo.RetryBackoffFn(func(int) time.Duration { return t.RetryBackoff }),
		kgo.MetadataMinAge(100 * time.Millisecond), kgo.MetadataMaxAge(t.MetadataMaxAge),
		kgo.UnknownTopicRetries(-1),
	}
}

// Harness opens a client of the harness's own, which no fault between clients and brokers reaches.
func (r *Environment) Harness(ctx context.Context, name string, more ...kgo.Opt) (*kgo.Client, error) {
	options := r.Options(ctx, name, Tuning{RequestTimeout: 3 * time.Second, RetryBackoff: 100 * time.Millisecond, MetadataMaxAge: time.Second})
	options = append(options, kgo.Dialer(r.Direct), kgo.FetchMaxBytes(spec.HarnessFetchBytes))
	return kgo.NewClient(append(options, more...)...)
}
