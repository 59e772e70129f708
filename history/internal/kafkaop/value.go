package kafkaop

import (
	"errors"
	"fmt"

	"github.com/ordeal-harness/ordeal/history/internal/edn"
	"github.com/ordeal-harness/ordeal/history/internal/input"
)

const notKafka = "so this is not a history of the Kafka workload"

// readValue takes any operation.
func (op *Op) readValue(v edn.Value) error {
	if v.Kind() != edn.Map {
		return fmt.Errorf("syntax error: %q is not an operation, which is a map", input.Clip(v.Text()))
	}
	op.reset()
	for key, value := range v.Pairs() {
		op.readEntry(key, value)
	}
	switch {
	case op.Type == 0:
		return errors.New("an operation needs a :type of :invoke, :ok, :fail or :info")
	case op.Process.Text == nil || op.F.Text == nil:
		return errors.New("an operation needs a :process and an :f")
	case op.Process.Is(":nemesis"), !isWorkload(op.F.Text) && !op.Value.First().First().Is(":send"):
		return nil
	}
	micros := op.Value
	op.Workload = true
	op.Micros = micros.Len()
	op.Value = edn.Value{}
	if op.Type == Invoke && micros.Kind() != edn.Sequence && !micros.Is("nil") {
		return fmt.Errorf("the :value %q is not a vector of sends and polls, %s", input.Clip(micros.Text()), notKafka)
	}
	for micro := range micros.Items() {
		if err := op.readMicro(micro); err != nil {
			return err
		}
	}
	return nil
}

func (op *Op) readEntry(key, value edn.Value) {
	switch string(key.Text()) {
	case ":type":
		op.Type = typeOf(value.Text())
	case ":f":
		op.F = TermOf(value)
	case ":process":
		op.Process = TermOf(value)
	case ":value":
		op.Value = value
	case ":error":
		op.Error = value
	case ":rebalance-log":
		op.Rebalances = value
	case ":seek-to-beginning?":
		op.Rewinds = value.Is("true")
	case ":time":
		op.Time = max(op.Time, TermOf(value).Int)
	}
}

func (op *Op) readMicro(micro edn.Value) error {
	switch {
	case micro.Kind() != edn.Sequence:
	case micro.First().Is(":send") && micro.Len() == 3:
		send := op.add(Send)
		send.Text = micro.Text()
		send.Key = TermOf(micro.Second())
		value := micro.Second().Next()
		if op.Type != Invoke && value.Kind() == edn.Sequence {
			return send.readRecord(value)
		}
		send.Offset = noOffset
		send.Value = TermOf(value)
		return nil
	case micro.First().Is(":poll"):
		op.add(Poll)
		if op.Type == Invoke {
			return nil
		}
		return op.readFetches(micro.Second())
	}
	return fmt.Errorf("%q is neither [:send key value] nor [:poll ...], %s", input.Clip(micro.Text()), notKafka)
}

func (op *Op) readFetches(fetches edn.Value) error {
	if kind := fetches.Kind(); kind != edn.Map && kind != edn.Missing && !fetches.Is("nil") {
		return fmt.Errorf("a poll returns %q, which is not a map from keys to records", input.Clip(fetches.Text()))
	}
	for key, records := range fetches.Pairs() {
		if records.Kind() != edn.Sequence && !records.Is("nil") {
			return fmt.Errorf("a poll returns %q for a key, which is not a vector of records",
				input.Clip(records.Text()))
		}
		op.add(Fetch).Key = TermOf(key)
		for record := range records.Items() {
			if err := op.add(Record).readRecord(record); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Step) readRecord(pair edn.Value) error {
	offset := pair.First()
	if pair.Kind() != edn.Sequence || pair.Len() != 2 || offset.Kind() != edn.Int && !offset.Is("nil") {
		return fmt.Errorf("%q is not [offset value], with an offset that is nil or below 2^63", input.Clip(pair.Text()))
	}
	s.Offset = noOffset
	if offset.Kind() == edn.Int {
		s.Offset = max(offset.Int(), noOffset)
	}
	s.Value = TermOf(pair.Second())
	return nil
}

func typeOf(keyword []byte) Type {
	switch string(keyword) {
	case ":invoke":
		return Invoke
	case ":ok":
		return OK
	case ":fail":
		return Fail
	case ":info":
		return Info
	}
	return 0
}

func isWorkload(f []byte) bool {
	return string(f) == ":send" || string(f) == ":poll" || string(f) == ":txn"
}
