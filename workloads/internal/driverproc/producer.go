package driverproc

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/drivers/protocol"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
	"github.com/ordeal-harness/ordeal/workloads/internal/record"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// Producer makes a driver look like the built-in producer.
type Producer struct {
	driver   *Driver
	answers  chan error
	listener sync.WaitGroup

	mu      sync.Mutex
	pending map[uint64]send
}

type send struct {
	record  *kgo.Record
	promise func(*kgo.Record, error)
}

// NewProducer takes over a driver that was started as a producer.
func NewProducer(d *Driver) *Producer {
	p := &Producer{driver: d, answers: make(chan error, 1), pending: map[uint64]send{}}
	p.listener.Go(p.listen)
	return p
}

func (p *Producer) listen() {
	for {
		line, alive := p.driver.Receive(protocol.Acked, protocol.Failed, protocol.OK, protocol.Error)
		if !alive {
			return
		}
		if line.Word == protocol.OK || line.Word == protocol.Error {
			select {
			case p.answers <- line.Err():
			default:
				p.driver.fail(errors.New("answered a command that was not given"))
			}
			continue
		}
		p.mu.Lock()
		s, found := p.pending[line.ID]
		if found {
			s.record.Partition, s.record.Offset = line.Partition, line.Offset
			s.promise(s.record, line.Err())
			delete(p.pending, line.ID)
		}
		p.mu.Unlock()
		if !found {
			p.driver.fail(fmt.Errorf("ended the send of record %d, which was not under way", line.ID))
		}
	}
}

// Produce hands a record to the library. promise is not called if the driver ends first.
func (p *Producer) Produce(ctx context.Context, r *kgo.Record, promise func(*kgo.Record, error)) {
	p.await(ctx, min(spec.BufferedRecords, spec.BufferedBytes/int64(len(r.Value))))
	id := record.Get(r.Value).ID
	p.mu.Lock()
	p.pending[id] = send{r, promise}
	p.mu.Unlock()
	p.driver.Send(protocol.SendCommand(id, r.Key, r.Value))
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
	return int64(len(p.pending))
}

// Flush waits until every send has ended.
func (p *Producer) Flush(ctx context.Context) error {
	p.await(ctx, 0)
	return ctx.Err()
}

func (p *Producer) call(command string) error {
	p.driver.Send(command)
	select {
	case err := <-p.answers:
		return err
	case <-p.driver.lifetime.Done():
		return p.driver.lifetime.Err()
	}
}

// BeginTransaction begins a transaction.
func (p *Producer) BeginTransaction() error { return p.call("begin") }

// EndTransaction commits or aborts the open transaction.
func (p *Producer) EndTransaction(_ context.Context, commit kgo.TransactionEndTry) error {
	if commit {
		return p.call("end commit")
	}
	return p.call("end abort")
}

// Shutdown lets the driver close its client and exit. It is for after Flush.
func (p *Producer) Shutdown() {
	p.driver.askToExit()
	p.listener.Wait()
}

// Close kills the driver.
func (p *Producer) Close() {
	p.driver.Close()
	p.listener.Wait()
}
