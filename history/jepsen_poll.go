package history

import (
	"slices"

	"github.com/ordeal-harness/ordeal/history/internal/edn"
	"github.com/ordeal-harness/ordeal/history/internal/kafkaop"
)

// fetch takes the Fetch that steps begin with, and returns how many Records follow it.
func (j *jepsen) fetch(p *jepsenProcess, op *kafkaop.Op, steps []kafkaop.Step, outcome Outcome) (records int) {
	key := j.key(&steps[0].Key)
	for records+1 < len(steps) && steps[records+1].Kind == kafkaop.Record {
		records++
	}
	first := (p.subscribed || outcome == Fail) && records > 0 && !slices.Contains(j.polled, key.name)
	if first {
		j.polled = append(j.polled, key.name)
	}
	if first && p.subscribed || op.Rebalances.Len() > 0 && rebalanced(op.Rebalances, &steps[0].Key) {
		j.seek(p, key.name)
	}
	if outcome == OK {
		outcome = 0
	}
	for i := range records {
		record := &steps[i+1]
		e := j.out.next(Poll, j.now)
		e.Client = p.name
		e.Op = j.ops
		e.Txn = p.txn
		e.Outcome = outcome
		e.Topic = key.name
		e.Offset = record.Offset
		e.ID = j.record(key, &record.Value).id
	}
	return records
}

// rebalanced says whether a :rebalance-log names a key.
func rebalanced(log edn.Value, key *kafkaop.Term) bool {
	for entry := range log.Items() {
		for name, keys := range entry.Pairs() {
			for named := range keys.Items() {
				if name.Is(":keys") && string(named.Text()) == string(key.Text) {
					return true
				}
			}
		}
	}
	return false
}

func (j *jepsen) seek(p *jepsenProcess, key Name) {
	j.emit(&Event{Type: Seek, Client: p.name, Topic: key, Offset: NoOffset})
}

func (j *jepsen) assign(p *jepsenProcess, op *kafkaop.Op) {
	subscribes := op.F.Is(":subscribe")
	now := make([]Name, 0, op.Value.Len())
	if subscribes != p.subscribed { // a subscriber holds partitions that it never named
		j.emit(&Event{Type: Crash, Client: p.name})
	}
	for k := range op.Value.Items() {
		key := j.key(new(kafkaop.TermOf(k))).name
		_, kept := slices.BinarySearch(p.assigned, key)
		now = append(now, key)
		if op.Rewinds || !kept {
			j.emit(&Event{Type: Assign, Client: p.name, Topic: key})
		}
		if op.Rewinds {
			j.emit(&Event{Type: Seek, Client: p.name, Topic: key, Offset: 0})
		}
	}
	slices.Sort(now)
	for _, key := range p.assigned {
		if _, kept := slices.BinarySearch(now, key); !kept {
			j.emit(&Event{Type: Revoke, Client: p.name, Topic: key})
		}
	}
	p.assigned = now
	p.subscribed = subscribes
}
