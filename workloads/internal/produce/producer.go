package produce

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/record"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

const (
	// tick is the pause of a producer that is ahead of its rate.
	tick = 2 * time.Millisecond
	// burstRecords and burstBytes bound what is made and recorded in one go.
	burstRecords = 256
	burstBytes   = 1 << 20
	// threadWork is the most that a thread spends on a record before it sends it.
	threadWork = 500 * time.Microsecond
)

// client is the built-in client, or a library behind its driver.
type client interface {
	Produce(context.Context, *kgo.Record, func(*kgo.Record, error))
	BufferedProduceRecords() int64
	Flush(context.Context) error
	BeginTransaction() error
	EndTransaction(context.Context, kgo.TransactionEndTry) error
	Close()
}

// producer is one client, from its start to its end or crash.
type producer struct {
	*Producers
	seat        *seat
	label       string
	name, topic history.Name
	life        *environment.Life
	client      client
	// until is when it hands its entities over, or zero.
	until time.Duration
	// used says that it has sent, and so holds metadata of the topic.
	used atomic.Bool

	seq int64
	// credit is how many records the rate allows, as of paced.
	credit float64
	paced  time.Time
	sends  []history.Event
	txn    transaction

	// handed leads to the threads, if there are several. unsent counts what they still hold.
	handed          chan *kgo.Record
	unsent, threads sync.WaitGroup
}

func (all *Producers) newProducer(ctx context.Context, s *seat, generation int) (p *producer, err error) {
	p = &producer{Producers: all, seat: s, life: environment.NewLife(ctx), topic: all.History.Name(all.Topic), paced: time.Now(), credit: 1}
	if p.label = fmt.Sprintf("producer %d", s.index+1); generation > 1 {
		p.label += fmt.Sprintf(".%d", generation)
	}
	p.name = all.History.Name(p.label)
	partitioner := all.spec.Partitioner
	if handover := all.spec.Handover; handover != nil {
		if p.until = handover.At; p.until == 0 {
			p.until = all.Duration / 2
		}
		if all.Elapsed() >= p.until {
			partitioner, p.until = handover.Partitioner, 0
		}
	}
	if p.client, err = p.connect(partitioner); err != nil {
		p.life.Kill()
	}
	return p, err
}

// run sends until the load stops, which it reports, or until the producer must be replaced.
func (p *producer) run() (finished bool) {
	defer p.close()
	p.startThreads()
	for p.life.Err() == nil {
		stopping, paused := p.stopping.Load(), p.pauses.Load() > 0
		handing := p.until > 0 && p.Elapsed() >= p.until
		if stopping || paused || handing || p.txnIsDue() {
			p.settle()
		}
		switch {
		case stopping || handing:
			return stopping
		case paused:
			p.seat.resting.Store(true)
			wait.For(p.life, tick)
			p.seat.resting.Store(p.pauses.Load() > 0)
			p.credit, p.paced = 0, time.Now()
		default:
			p.seat.resting.Store(false)
			p.sendDue()
		}
	}
	return p.stopping.Load()
}

func (p *producer) close() {
	p.life.Kill()
	if p.handed != nil {
		close(p.handed)
		p.threads.Wait()
	}
	p.client.Close()
}

// crash ends the producer abruptly. why is empty if a fault asked for that.
func (p *producer) crash(why string) {
	p.life.Kill()
	p.History.Record(history.Event{Type: history.Crash, Client: p.name, Text: p.History.Name(why)})
}

// settle waits until every send has ended, and ends the open transaction.
func (p *producer) settle() {
	p.unsent.Wait()
	if p.client.Flush(p.life) == nil {
		p.endTxn()
	}
}

func (p *producer) burst() int { return min(burstRecords, burstBytes/p.RecordSize) }

func (p *producer) sendDue() {
	count := p.burst()
	if p.spec.Rate != spec.Unlimited {
		// A producer that was held up catches up on one second at most.
		rate, now := float64(p.spec.Rate)/float64(p.spec.Count), time.Now()
		p.credit, p.paced = min(p.credit+rate*now.Sub(p.paced).Seconds(), max(rate, 1)), now
		count = min(count, int(p.credit))
	}
	if count == 0 {
		wait.For(p.life, tick)
		return
	}
	if count = p.admit(count); count > 0 {
		p.credit -= float64(count)
		p.send(count)
	}
}

func (p *producer) send(count int) {
	records, values := make([]kgo.Record, count), make([]byte, count*p.RecordSize)
	id := p.IDs.Add(uint64(count)) - uint64(count)
	p.sends = p.sends[:0]
	for i := range records {
		id, p.seq = id+1, p.seq+1
		body := record.Record{ID: id, Origin: id, Seq: uint32(p.seq), Producer: uint16(p.seat.index)}
		body.Entity, body.Value = p.seat.source.next()
		if p.poison.Load() != nil {
			if made := p.poison.Swap(nil); made != nil {
				body.Poisoned = true
				defer func(r record.Record) { *made <- r }(body) // its correction must follow its Send
			}
		}
		r, entity := &records[i], p.Entities[body.Entity]
		r.Topic, r.Value = p.Topic, values[i*p.RecordSize:][:p.RecordSize]
		if p.spec.RecordKey != spec.None {
			r.Key = entity.Key
		}
		p.sends = append(p.sends, history.Event{
			Type: history.Send, Client: p.name, Topic: p.topic, Key: entity.Name, ID: id, Seq: p.seq,
			Value: int64(body.Value), Txn: p.txn.id, Sum: p.Put(body, r),
		})
	}
	p.History.Record(p.sends...)
	p.Sent.Add(int64(count))
	p.used.Store(true)
	ended := p.ended
	for i := range records {
		if p.handed == nil {
			p.client.Produce(p.life, &records[i], ended)
			continue
		}
		p.unsent.Add(1)
		p.handed <- &records[i]
	}
}

// ended is every send's promise.
func (p *producer) ended(r *kgo.Record, err error) {
	if err != nil && p.life.Err() != nil {
		return // the dead hear of no error
	}
	end := p.Environment.Ended(r, err, p.spec.Config.Acks != spec.AcksNone)
	p.History.Record(end)
	if !p.seat.answered.Load() {
		p.seat.answered.Store(true)
	}
	if err != nil {
		p.txn.spoilt.Store(true)
	} else {
		p.Acked.Add(1)
		p.noteWrite(r, end.ID)
	}
}

func (p *producer) startThreads() {
	if p.spec.Threads == 1 {
		return
	}
	p.handed = make(chan *kgo.Record, p.burst())
	for range p.spec.Threads {
		p.threads.Go(func() {
			for r := range p.handed {
				if 2*len(p.handed) < cap(p.handed) { // with a backlog they race anyway, and must keep up
					wait.For(p.life, rand.N(threadWork))
				}
				p.client.Produce(p.life, r, p.ended)
				p.unsent.Done()
			}
		})
	}
}
