package produce

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/time/rate"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// tick is the pause of a producer that is ahead of its rate.
const tick = 2 * time.Millisecond

// client is the built-in client, or a library behind its driver.
type client interface {
	sender
	transactor
}

type sender interface {
	Produce(context.Context, *kgo.Record, func(*kgo.Record, error))
	BufferedProduceRecords() int64
	Flush(context.Context) error
	Close()
}

type transactor interface {
	BeginTransaction() error
	EndTransaction(context.Context, kgo.TransactionEndTry) error
}

// producer is one client, from its start to its end or crash.
type producer struct {
	all  *Producers
	env  *environment.Environment
	spec *spec.Producers
	slot *slot

	label       string
	name, topic history.Name
	lifetime    *environment.Lifetime
	client      client
	// handoverAt is when it hands its entities over, or zero.
	handoverAt time.Duration
	// hasSent says that it has sent, and so holds metadata of the topic.
	hasSent atomic.Bool
	// outdated says that the topic has been recreated. franz-go writes only to the first topic of a name.
	outdated atomic.Bool
	// partitionsAtStart is what Producers.partitions was before its client was opened.
	partitionsAtStart int32

	limiter  *rate.Limiter
	seq      int64
	txn      transaction
	outcomes outcomes

	// slab gives the next sends. drawn, made and events are the buffers of one burst.
	slab       *slab
	spareSlabs sync.Pool
	drawn      []draw
	made       []*send
	events     []history.Event

	// toThreads leads to the threads, if there are several. unsent counts what they still hold.
	toThreads       chan *send
	unsent, threads sync.WaitGroup
}

// newProducer opens a slot's nth producer.
func (all *Producers) newProducer(ctx context.Context, s *slot, nth int) (*producer, error) {
	label := Label(s.index)
	if nth > 1 {
		label += fmt.Sprintf(".%d", nth)
	}
	env := all.env
	p := &producer{
		all:      all,
		env:      env,
		spec:     s.spec,
		slot:     s,
		label:    label,
		name:     env.History.Name(label),
		topic:    env.History.Name(env.Topic),
		lifetime: environment.NewLifetime(ctx),
		limiter:  newLimiter(*s.spec),

		partitionsAtStart: all.partitions.Load(),
	}
	partitioner := p.spec.Partitioner
	if handover := p.spec.Handover; handover != nil {
		if at := cmp.Or(handover.At, env.Duration/2); env.Elapsed() < at {
			p.handoverAt = at
		} else {
			partitioner = handover.Partitioner
		}
	}
	connected, err := p.connect(partitioner)
	if err != nil {
		p.lifetime.Kill()
		return nil, err
	}
	p.client = connected
	return p, nil
}

// run sends until the load stops, which it reports, or until the producer must be replaced.
func (p *producer) run() (finished bool) {
	defer p.close()
	p.startThreads()
	for p.alive() {
		stopping := p.all.stopping.Load()
		paused := p.all.pauses.Load() > 0
		handingOver := p.handoverAt > 0 && p.env.Elapsed() >= p.handoverAt || p.outdated.Load() ||
			p.predatesPartitions()
		if stopping || paused || handingOver || p.txnIsDue() {
			p.flush()
		}
		switch {
		case stopping || handingOver:
			p.shutDown()
			return stopping
		case paused:
			p.slot.idle.Store(true)
			wait.For(p.lifetime, tick)
			p.slot.idle.Store(p.all.pauses.Load() > 0)
			discardTokens(p.limiter, 0) // a pause is not made up for
		default:
			p.slot.idle.Store(false)
			p.sendDue()
		}
	}
	return p.all.stopping.Load()
}

// predatesPartitions says that it is a driver which was started before a drain added partitions.
func (p *producer) predatesPartitions() bool {
	return p.partitionsAtStart < p.all.partitions.Load() && p.spec.Client.Driven()
}

// shutDown ends a driver in order. With acks=0, a library may report a send as done while it still holds
// the bytes, and killing it then would be a loss of Ordeal's making.
func (p *producer) shutDown() {
	if driver, isDriver := p.client.(interface{ Shutdown() }); isDriver {
		driver.Shutdown()
	}
}

func (p *producer) alive() bool { return p.lifetime.Err() == nil }

func (p *producer) close() {
	p.lifetime.Kill()
	if p.toThreads != nil {
		close(p.toThreads)
		p.threads.Wait()
	}
	p.client.Close()
	p.recordOutcomes()
	if p.all.turns != nil {
		p.all.turns.leave(p)
	}
}

// crash ends the producer abruptly. why is empty if a fault asked for that.
func (p *producer) crash(why string) {
	p.lifetime.Kill()
	p.recordOutcomes()
	p.env.History.Record(history.Event{Type: history.Crash, Client: p.name, Text: p.env.History.Name(why)})
}

// flush waits until every send has ended, and ends the open transaction.
func (p *producer) flush() {
	p.unsent.Wait()
	if p.client.Flush(p.lifetime) == nil {
		p.recordOutcomes()
		p.endTxn()
	}
}
