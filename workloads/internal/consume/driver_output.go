package consume

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/clusters/tap"
	"github.com/ordeal-harness/ordeal/drivers/protocol"
	"github.com/ordeal-harness/ordeal/workloads/internal/driverproc"
	"github.com/ordeal-harness/ordeal/workloads/internal/record"
)

// spareLines is room for what a driver says of rebalances between two commands.
const spareLines = 256

// driverOutput is the producer in a consumer's driver. Its sends end while no command is under way, so a goroutine
// reads all of that driver's lines.
type driverOutput struct {
	process  *driverproc.Driver
	listener sync.WaitGroup
	// lines holds those that end no send. A whole poll fits: a member that waits for its workers in the middle of one
	// must not keep their sends from ending.
	lines chan protocol.Line
	// pending holds a driverSend for each id that has not ended.
	pending sync.Map
	// committing says that the driver may answer `aborted`, and closing that it may exit after its next answer.
	committing, closing atomic.Bool
}

type driverSend struct {
	record  *kgo.Record
	promise func(*kgo.Record, error)
}

// newDriverClientWithOutput opens the producer first, so that it has aborted what the slot's previous member left open
// before the consumer asks for its offsets.
func newDriverClientWithOutput(
	m *member, topic string, wire *tap.Driver, properties map[string]string,
) (*driverClient, error) {
	process, err := driverproc.Start(m.env, m.lifetime, m.spec.Client, m.label,
		"output "+m.spec.OutputTopic(m.env.Topic), m.spec.OutputProperties(m.group.InstanceID(m.slot.index)))
	if err != nil {
		return nil, err
	}
	process.Open(m.env, m.label, "consumer "+topic, properties)
	o := &driverOutput{process: process, lines: make(chan protocol.Line, m.spec.Config.MaxPollRecords+spareLines)}
	o.listener.Go(func() { o.listen(m.lifetime.Done()) })
	return &driverClient{member: m, process: process, topic: topic, wire: wire, output: o}, nil
}

func (o *driverOutput) listen(ended <-chan struct{}) {
	defer close(o.lines)
	words := slices.Concat(consumerWords, []string{protocol.Acked, protocol.Failed, protocol.Aborted})
	for {
		line, alive := o.process.Receive(words...)
		if !alive {
			return
		}
		if line.Word == protocol.Acked || line.Word == protocol.Failed {
			o.endSend(line)
			continue
		}
		if line.Word == protocol.Aborted && !o.committing.Load() {
			o.process.Reject(errors.New("said aborted, and was not asked to commit a transaction"))
			return
		}
		last := o.closing.Load() && (line.Word == protocol.OK || line.Word == protocol.Error)
		select {
		case o.lines <- line:
		case <-ended:
			return
		}
		if last {
			return
		}
	}
}

func (o *driverOutput) endSend(line protocol.Line) {
	found, underWay := o.pending.LoadAndDelete(line.ID)
	if !underWay {
		o.process.Reject(fmt.Errorf("ended the send of record %d, which was not under way", line.ID))
		return
	}
	s := found.(driverSend)
	s.record.Partition = line.Partition
	s.record.Offset = line.Offset
	s.promise(s.record, line.Err())
}

// produce does not call promise if the driver ends first.
func (c *driverClient) produce(r *kgo.Record, promise func(*kgo.Record, error)) {
	id := record.Get(r.Value).ID
	c.output.pending.Store(id, driverSend{r, promise})
	c.process.Send(protocol.SendCommand(id, r.Key, r.Value))
}

// initTransactions has nothing left to do, since a driver does that when it opens its output.
func (*driverClient) initTransactions() {}

func (c *driverClient) beginTransaction() error {
	_, answer := c.request("begin")
	return answer.Err()
}

func (c *driverClient) endTransaction(commit bool, offsets []offsetCommit) (committed bool, err error) {
	if !commit {
		_, answer := c.request("end abort")
		return false, answer.Err()
	}
	c.output.committing.Store(true)
	defer c.output.committing.Store(false)
	_, answer := c.request("end commit" + offsetWords(offsets))
	return answer.Word == protocol.OK, answer.Err()
}
