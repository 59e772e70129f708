package history

import (
	"fmt"
	"slices"

	"github.com/ordeal-harness/ordeal/history/internal/edn"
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

func (j *jepsen) key(v edn.Value) *jepsenKey {
	slot := j.keys.slot(v)
	if *slot == nil {
		*slot = &jepsenKey{name: j.out.nameBytes(v.Text())}
	}
	return *slot
}

func (j *jepsen) record(key *jepsenKey, value edn.Value) *jepsenRecord {
	r := key.records.slot(value)
	if r.id == 0 {
		j.ids++
		r.id = j.ids
	}
	return r
}

// client takes an operation of a client. An invocation has no outcome.
func (j *jepsen) client(op *operation, outcome Outcome) (err error) {
	slot := j.processes.slot(op.process)
	if *slot == nil {
		*slot = &jepsenProcess{name: j.out.name("process " + string(op.process.Text()))}
	}
	p := *slot
	f := string(op.f.Text())
	switch {
	case f == ":send" || f == ":poll" || f == ":txn" || op.value.First().First().Is(":send"):
		j.kafka = true
		if outcome == 0 {
			err = j.invoke(p, op.value)
		} else {
			err = j.complete(p, op, outcome)
		}
	case (f == ":assign" || f == ":subscribe") && outcome == OK:
		j.assign(p, op)
	}
	if outcome == Unknown {
		j.emit(&Event{Type: Crash, Client: p.name})
	}
	return err
}

// isSend says whether a micro-operation is a send, which has three items.
func isSend(micro edn.Value) bool {
	return micro.Kind() == edn.Sequence && micro.Len() == 3 && micro.First().Is(":send")
}

// checkPoll refuses a micro-operation that is no send, unless it is a poll.
func checkPoll(micro edn.Value) error {
	if micro.Kind() == edn.Sequence && micro.First().Is(":poll") {
		return nil
	}
	return fmt.Errorf("%q is neither [:send key value] nor [:poll ...], "+
		"so this is not a history of the Kafka workload", clip(micro.Text()))
}

func (j *jepsen) invoke(p *jepsenProcess, micros edn.Value) error {
	p.begin()
	if micros.Kind() != edn.Sequence && !micros.Is("nil") {
		return fmt.Errorf("the :value %q is not a vector of sends and polls, "+
			"so this is not a history of the Kafka workload", clip(micros.Text()))
	}
	for micro := range micros.Items() {
		if !isSend(micro) {
			if err := checkPoll(micro); err != nil {
				return err
			}
			continue
		}
		if p.txn == 0 && micros.Len() > 1 {
			j.txns++
			p.txn = j.txns
		}
		k := micro.Second()
		key := j.key(k)
		value := k.Next()
		r := j.record(key, value)
		if r.sent {
			return fmt.Errorf("%s is sent for the second time; values must be unique within a key", clip(micro.Text()))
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
		if value.Kind() == edn.Int {
			e.Value = value.Int()
		} else {
			e.Text = j.out.nameBytes(value.Text())
		}
	}
	if p.txn != 0 {
		j.emit(&Event{Type: TxnCommit, Client: p.name, Txn: p.txn})
	}
	return nil
}

func (j *jepsen) complete(p *jepsenProcess, op *operation, outcome Outcome) error {
	var failure Name
	if outcome != OK {
		failure = j.out.name(clipTo(op.failure.Text(), 200))
	}
	var polled []Name // kept only where it matters
	for micro := range op.value.Items() {
		var err error
		if isSend(micro) {
			err = j.completeSend(p, micro, outcome, failure)
		} else {
			err = j.poll(p, op, micro, outcome, &polled)
		}
		if err != nil {
			return err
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
	for i := 0; outcome == Fail && i < len(polled); i++ {
		j.seek(p, polled[i])
	}
	p.begin()
	return nil
}

func (j *jepsen) completeSend(p *jepsenProcess, micro edn.Value, outcome Outcome, failure Name) (err error) {
	offset := NoOffset
	key := micro.Second()
	value := key.Next()
	if value.Kind() == edn.Sequence {
		if offset, value, err = offsetAndValue(value); err != nil {
			return err
		}
	}
	id := j.record(j.key(key), value).id
	at := slices.Index(p.open[p.ended:], id)
	if at < 0 {
		return fmt.Errorf("%s completes, and its process did not invoke it", clip(micro.Text()))
	}
	p.open[p.ended+at] = 0
	if at == 0 {
		p.ended++
	}
	e := j.out.next(Sent, j.now)
	e.ID = id
	e.Outcome = outcome
	e.Offset = offset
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

func offsetAndValue(pair edn.Value) (offset int64, value edn.Value, err error) {
	if pair.Kind() == edn.Sequence && pair.Len() == 2 {
		switch first := pair.First(); {
		case first.Kind() == edn.Int:
			return max(first.Int(), NoOffset), first.Next(), nil
		case first.Is("nil"):
			return NoOffset, first.Next(), nil
		}
	}
	return 0, value, fmt.Errorf("%q is not [offset value], with an offset that is nil or below 2^63", clip(pair.Text()))
}
