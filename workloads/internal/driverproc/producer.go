package driverproc

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/internal/util/wait"
	"github.com/ordeal-harness/ordeal/workloads/internal/record"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// Producer makes a driver look like the built-in producer.
type Producer struct {
	driver   *Driver
	answers  chan error
	listener sync.WaitGroup

	mu   sync.Mutex
	open map[uint64]send
}

type send struct {
	record  *kgo.Record
	promise func(*kgo.Record, error)
}

// NewProducer takes over a driver that was started as a producer.
func NewProducer(d *Driver) *Producer {
	p := &Producer{driver: d, answers: make(chan error, 1), open: map[uint64]send{}}
	p.listener.Go(p.listen)
	return p
}

func (p *Producer) listen() {
	for {
		line, alive := p.driver.Hear(Acked, Failed, OK, Error)
		if !alive {
			return
		}
		if line.Word == OK || line.Word == Error {
			select {
			case p.answers <- line.Err():
			default:
				p.driver.fail("answered a question that was not asked")
			}
			continue
		}
		p.mu.Lock()
		s, open := p.open[line.ID]
		if open {
			s.record.Partition, s.record.Offset = line.Partition, line.Offset
			s.promise(s.record, line.Err())
			delete(p.open, line.ID)
		}
		p.mu.Unlock()
		if !open {
			p.driver.fail(fmt.Sprintf("ended the send of record %d, which was not under way", line.ID))
		}
	}
}

// Produce hands a record to the library. promise is not called if the driver ends first.
func (p *Producer) Produce(ctx context.Context, r *kgo.Record, promise func(*kgo.Record, error)) {
	p.await(ctx, min(spec.BufferedRecords, spec.BufferedBytes/int64(len(r.Value))))
	id := record.Get(r.Value).ID
	p.mu.Lock()
	p.open[id] = send{r, promise}
	p.mu.Unlock()
	p.driver.Tell(fmt.Sprintf("send %d %s %s", id, encode(r.Key), encode(r.Value)))
}

// await waits until at most that many sends are under way. The drain's deadline ends ctx.
func (p *Producer) await(ctx context.Context, most int64) {
	for p.BufferedProduceRecords() > most && wait.For(ctx, time.Millisecond) {
		continue
	}
}

// BufferedProduceRecords counts the sends under way.
func (p *Producer) BufferedProduceRecords() int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return int64(len(p.open))
}

// Flush waits until every send has ended.
func (p *Producer) Flush(ctx context.Context) error {
	p.await(ctx, 0)
	return ctx.Err()
}

func (p *Producer) ask(line string) error {
	p.driver.Tell(line)
	select {
	case err := <-p.answers:
		return err
	case <-p.driver.life.Done():
		return p.driver.life.Err()
	}
}

// BeginTransaction begins one.
func (p *Producer) BeginTransaction() error { return p.ask("begin") }

// EndTransaction commits or aborts it.
func (p *Producer) EndTransaction(_ context.Context, commit kgo.TransactionEndTry) error {
	if commit {
		return p.ask("end commit")
	}
	return p.ask("end abort")
}

// Close kills the driver.
func (p *Producer) Close() {
	p.driver.Close()
	p.listener.Wait()
}
