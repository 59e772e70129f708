package history

import (
	"fmt"
	"slices"

	"github.com/ordeal-harness/ordeal/history/internal/input"
	"github.com/ordeal-harness/ordeal/history/internal/kafkaop"
)

type jepsenKey struct {
	name    Name
	records byValue[jepsenRecord]
}

type jepsenRecord struct {
	id   uint64
	sent bool
}

type jepsenProcess struct {
	name Name
	seq  int64
	// open holds the sends of the operation under way, or zero for one that has ended, and txn its transaction.
	open []uint64
	txn  uint64
	// ended counts zeros at the start of open, so that a long operation is not searched from there each time.
	ended int

	// assigned is sorted.
	assigned   []Name
	subscribed bool
}

// begin forgets the last operation.
func (p *jepsenProcess) begin() {
	p.open = p.open[:0]
	p.ended = 0
	p.txn = 0
}

func (j *jepsen) key(k *kafkaop.Term) *jepsenKey {
	slot := j.keys.slot(k)
	if *slot == nil {
		*slot = &jepsenKey{name: j.out.nameBytes(k.Text)}
	}
	return *slot
}

func (j *jepsen) record(key *jepsenKey, value *kafkaop.Term) *jepsenRecord {
	r := key.records.slot(value)
	if r.id == 0 {
		j.ids++
		r.id = j.ids
	}
	return r
}

// client takes an operation of a client. An invocation has no outcome.
func (j *jepsen) client(op *kafkaop.Op, outcome Outcome) (err error) {
	slot := j.processes.slot(&op.Process)
	if *slot == nil {
		*slot = &jepsenProcess{name: j.out.name("process " + string(op.Process.Text))}
	}
	p := *slot
	j.kafka = j.kafka || op.Workload
	switch {
	case op.Workload && outcome == 0:
		err = j.invoke(p, op)
	case op.Workload:
		err = j.complete(p, op, outcome)
	case (op.F.Is(":assign") || op.F.Is(":subscribe")) && outcome == OK:
		j.assign(p, op)
	}
	if outcome == Unknown {
		j.emit(&Event{Type: Crash, Client: p.name})
	}
	return err
}

func (j *jepsen) invoke(p *jepsenProcess, op *kafkaop.Op) error {
	p.begin()
	for i := range op.Steps {
		send := &op.Steps[i]
		if send.Kind != kafkaop.Send {
			continue
		}
		if p.txn == 0 && op.Micros > 1 {
			j.txns++
			p.txn = j.txns
		}
		key := j.key(&send.Key)
		r := j.record(key, &send.Value)
		if r.sent {
			return fmt.Errorf("%s is sent for the second time; values must be unique within a key",
				input.Clip(send.Text))
		}
		r.sent = true
		p.seq++
		p.open = append(p.open, r.id)
		e := j.out.next(Send, j.now)
		e.Client = p.name
		e.Topic = key.name
		e.Key = key.name
		e.ID = r.id
		e.Seq = p.seq
		e.Txn = p.txn
		e.Value = send.Value.Int
		if !send.Value.IsInt {
			e.Text = j.out.nameBytes(send.Value.Text)
		}
	}
	if p.txn != 0 {
		j.emit(&Event{Type: TxnCommit, Client: p.name, Txn: p.txn})
	}
	return nil
}

func (j *jepsen) complete(p *jepsenProcess, op *kafkaop.Op, outcome Outcome) error {
	var failure Name
	if outcome != OK {
		failure = j.out.name(input.ClipTo(op.Error.Text(), 200))
	}
	j.polled = j.polled[:0]
	for i := 0; i < len(op.Steps); i++ {
		switch step := &op.Steps[i]; step.Kind {
		case kafkaop.Send:
			if err := j.completeSend(p, step, outcome, failure); err != nil {
				return err
			}
		case kafkaop.Poll:
			j.ops++
		case kafkaop.Fetch:
			i += j.fetch(p, op, op.Steps[i:], outcome)
		}
	}
	for _, id := range p.open {
		if id != 0 {
			j.emit(&Event{Type: Sent, ID: id, Outcome: outcome, Offset: NoOffset, Text: failure})
		}
	}
	if p.txn != 0 {
		j.emit(&Event{Type: TxnEnd, Client: p.name, Txn: p.txn, Outcome: outcome, Text: failure})
	}
	for i := 0; outcome == Fail && i < len(j.polled); i++ {
		j.seek(p, j.polled[i])
	}
	p.begin()
	return nil
}

func (j *jepsen) completeSend(p *jepsenProcess, send *kafkaop.Step, outcome Outcome, failure Name) error {
	id := j.record(j.key(&send.Key), &send.Value).id
	at := slices.Index(p.open[p.ended:], id)
	if at < 0 {
		return fmt.Errorf("%s completes, and its process did not invoke it", input.Clip(send.Text))
	}
	p.open[p.ended+at] = 0
	if at == 0 {
		p.ended++
	}
	e := j.out.next(Sent, j.now)
	e.ID = id
	e.Outcome = outcome
	e.Offset = send.Offset
	e.Text = failure
	switch {
	case outcome == Fail:
		e.Offset = NoOffset
	case p.txn != 0 && e.Offset >= 0:
		e.Outcome = OK
		e.Text = 0
	}
	return nil
}
