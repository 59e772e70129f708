package history

import (
	"fmt"
	"slices"

	"github.com/ordeal-harness/ordeal/history/internal/edn"
)

func (j *jepsen) poll(p *jepsenProcess, op *operation, micro edn.Value, outcome Outcome, polled *[]Name) error {
	if err := checkPoll(micro); err != nil {
		return err
	}
	records := micro.Second()
	if kind := records.Kind(); kind != edn.Map && kind != edn.Missing && !records.Is("nil") {
		return fmt.Errorf("a poll returns %q, which is not a map from keys to records", clip(records.Text()))
	}
	j.ops++
	if outcome == OK {
		outcome = 0
	}
	for k, pairs := range records.Pairs() {
		key := j.key(k)
		if pairs.Kind() != edn.Sequence && !pairs.Is("nil") {
			return fmt.Errorf("a poll returns %q for a key, which is not a vector of records", clip(pairs.Text()))
		}
		first := (p.subscribed || outcome == Fail) && pairs.Len() > 0 && !slices.Contains(*polled, key.name)
		if first {
			*polled = append(*polled, key.name)
		}
		if first && p.subscribed || op.rebalances.Len() > 0 && rebalanced(op.rebalances, k) {
			j.seek(p, key.name)
		}
		for pair := range pairs.Items() {
			offset, value, err := offsetAndValue(pair)
			if err != nil {
				return err
			}
			e := j.out.next(Poll, j.now)
			e.Client = p.name
			e.Op = j.ops
			e.Txn = p.txn
			e.Outcome = outcome
			e.Topic = key.name
			e.Offset = offset
			e.ID = j.record(key, value).id
		}
	}
	return nil
}

// rebalanced says whether a :rebalance-log names a key.
func rebalanced(log, key edn.Value) bool {
	for entry := range log.Items() {
		for name, keys := range entry.Pairs() {
			for named := range keys.Items() {
				if name.Is(":keys") && string(named.Text()) == string(key.Text()) {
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

func (j *jepsen) assign(p *jepsenProcess, op *operation) {
	subscribes := op.f.Is(":subscribe")
	now := make([]Name, 0, op.value.Len())
	if subscribes != p.subscribed { // a subscriber holds partitions that it never named
		j.emit(&Event{Type: Crash, Client: p.name})
	}
	for k := range op.value.Items() {
		key := j.key(k).name
		_, kept := slices.BinarySearch(p.assigned, key)
		now = append(now, key)
		if op.rewinds || !kept {
			j.emit(&Event{Type: Assign, Client: p.name, Topic: key})
		}
		if op.rewinds {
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
