package produce

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
	"github.com/ordeal-harness/ordeal/workloads/internal/record"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

const (
	// burstRecords and burstBytes bound what is made and recorded in one go.
	burstRecords = 256
	burstBytes   = 1 << 20
	// threadWork is the most that a thread spends on a record before it sends it.
	threadWork = 500 * time.Microsecond
)

// newLimiter returns one producer's share of the rate. It allows one record at once, and a producer that was held up
// catches up on one second at most.
func newLimiter(p spec.Producers) *rate.Limiter {
	if p.Rate == spec.Unlimited {
		return rate.NewLimiter(rate.Inf, burstRecords)
	}
	share := float64(p.Rate) / float64(p.Count)
	limiter := rate.NewLimiter(rate.Limit(share), int(math.Ceil(share)))
	discardTokens(limiter, 1)
	return limiter
}

func discardTokens(limiter *rate.Limiter, keep int) {
	now := time.Now()
	limiter.AllowN(now, int(limiter.TokensAt(now))-keep)
}

func (p *producer) burst() int { return min(burstRecords, burstBytes/p.env.RecordSize) }

// sendDue sends as many records as the rate allows, in one go since timers are too coarse to pace each.
func (p *producer) sendDue() {
	now := time.Now()
	count := min(p.burst(), int(p.limiter.TokensAt(now)))
	if count == 0 {
		wait.For(p.lifetime, tick)
		return
	}
	if count = p.admit(count); count > 0 {
		p.limiter.AllowN(now, p.send(count))
	}
}

// send draws and sends up to count records, and returns how many. A record that must wait for its key's turn is the
// last, so that the producer soon sees a pause or the end of the load.
func (p *producer) send(count int) (sent int) {
	p.drawn = p.drawn[:0]
	for range count {
		next := p.slot.source.draw(p.spec.DeletePercent)
		if turn := p.all.turns.take(p, next.entity); turn != nil {
			p.sendDrawn(p.drawn) // first, since others may be waiting for these keys
			select {
			case <-turn:
				p.sendDrawn([]draw{next})
				return len(p.drawn) + 1
			case <-p.lifetime.Done():
				return len(p.drawn)
			}
		}
		p.drawn = append(p.drawn, next)
	}
	p.sendDrawn(p.drawn)
	return count
}

func (p *producer) sendDrawn(drawn []draw) {
	count := len(drawn)
	if count == 0 {
		return
	}
	p.txn.records += count
	firstID := p.env.IDs.Add(uint64(count)) - uint64(count) + 1
	p.made = p.made[:0]
	p.events = slices.Grow(p.events[:0], count)[:count]
	for i := range p.events {
		p.seq++
		id := firstID + uint64(i)
		body := record.Record{ID: id, Origin: id, Seq: uint32(p.seq), Producer: uint16(p.slot.index)}
		body.Entity, body.Value = drawn[i].entity, drawn[i].value
		if made := p.takePoison(); made != nil {
			body.Poisoned = true
			defer func(r record.Record) { made <- r }(body) // its correction must follow its Send
		}
		entity := &p.env.Entities[body.Entity]
		s := p.newSend()
		if drawn[i].deleted && !body.Poisoned {
			body.Deleted = true
			s.record.Value = s.record.Value[:record.Size]
		}
		s.id = id
		s.entity = body.Entity
		s.record.Topic = p.env.Topic
		if p.spec.RecordKey != spec.None {
			s.record.Key = entity.Key
		}
		p.made = append(p.made, s)
		p.events[i] = history.Event{
			Type: history.Send, Client: p.name, Topic: p.topic, Key: entity.Name, ID: id, Seq: p.seq,
			Value: int64(body.Value), Txn: p.txn.id, Sum: p.env.Encode(body, &s.record),
		}
		if body.Deleted {
			record.Entomb(&s.record)
			p.events[i].Text = p.env.History.Name(history.Tombstone)
		}
	}
	p.env.History.Record(p.events...)
	p.env.Sent.Add(int64(count))
	p.hasSent.Store(true)
	p.produce(p.made)
}

// takePoison returns where to report the record that it is asked to poison, or nil.
func (p *producer) takePoison() chan record.Record {
	if p.all.poison.Load() == nil { // far cheaper than a swap
		return nil
	}
	if made := p.all.poison.Swap(nil); made != nil {
		return *made
	}
	return nil
}

func (p *producer) produce(sends []*send) {
	for _, s := range sends {
		if p.toThreads == nil {
			p.client.Produce(p.lifetime, &s.record, s.promise)
			continue
		}
		p.unsent.Add(1)
		p.toThreads <- s
	}
}

func (p *producer) startThreads() {
	if p.spec.Threads == 1 {
		return
	}
	p.toThreads = make(chan *send, p.burst())
	for range p.spec.Threads {
		p.threads.Go(func() {
			for s := range p.toThreads {
				if 2*len(p.toThreads) < cap(p.toThreads) { // with a backlog they race anyway, and must keep up
					wait.For(p.lifetime, rand.N(threadWork))
				}
				p.client.Produce(p.lifetime, &s.record, s.promise)
				p.unsent.Done()
			}
		})
	}
}
