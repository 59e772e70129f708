package explain

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/ordeal-harness/ordeal/history"
)

// narrator puts events into words, in their order.
type narrator struct {
	*history.Reader
	effects map[string]*history.Effect
	// kinds has each firing's, and active lists the firings under way.
	kinds  map[uint64]string
	active []uint64
	told   map[repeat]bool
}

// repeat is equal for two events of which the second does the first again.
type repeat struct {
	history.Type
	id uint64
	// reader is a group, or a client that has none.
	reader history.Name
}

func newNarrator(r *history.Reader) *narrator {
	n := &narrator{
		Reader: r, effects: map[string]*history.Effect{}, kinds: map[uint64]string{}, told: map[repeat]bool{},
	}
	for _, g := range r.Header().Groups {
		n.effects[g.Name] = g.Effect
	}
	return n
}

func (n *narrator) step(e event) Step {
	s := Step{
		Time: e.Time.Seconds(), Type: e.Type.String(), Record: e.ID, Txn: e.Txn, Outcome: e.Outcome.String(),
		Client: n.Text(e.Client), Group: n.Text(e.Group), Topic: n.Text(e.Topic),
	}
	if e.Topic != 0 && e.Type != history.Send && e.Partition >= 0 {
		s.Partition = &e.Partition
		if e.Offset >= 0 && e.Type != history.Assign && e.Type != history.Revoke {
			s.Offset = &e.Offset
		}
	}
	switch {
	case e.ID != 0:
		s.Text = n.ofRecord(e, s)
	case e.Type == history.FaultStart || e.Type == history.FaultProof || e.Type == history.FaultEnd:
		s.Text = n.ofFault(e)
		return s
	default:
		s.Text = n.ofClient(e, s)
	}
	if e.Txn != 0 && e.Type != history.TxnEnd {
		s.Text += fmt.Sprint(", in transaction ", e.Txn)
	}
	for _, op := range n.active {
		if !isFinding(e) && !slices.Contains(s.Faults, n.kinds[op]) {
			s.Faults = append(s.Faults, n.kinds[op])
		}
	}
	return s
}

func (n *narrator) ofRecord(e event, s Step) string {
	record := fmt.Sprint("record ", e.ID)
	again, same := "", repeat{e.Type, e.ID, cmp.Or(e.Group, e.Client)}
	if n.told[same] {
		again = " again"
	}
	n.told[same] = true
	switch e.Type {
	case history.Send:
		if e.Source != 0 {
			record += fmt.Sprintf(", made from record %d,", e.Source)
		}
		return fmt.Sprintf("%s sends %s to %s", s.Client, record, s.Topic)
	case history.Sent:
		outcome := byOutcome(e, " is acknowledged", " is not written", " has an unknown outcome")
		return record + outcome + s.at() + n.detail(e)
	case history.Poll:
		failed := ""
		if e.Outcome > history.OK {
			failed = ", in an operation that did not succeed"
		}
		return fmt.Sprintf("%s polls %s%s%s%s", s.Client, record, again, s.at(), failed)
	case history.Process:
		return n.ofEffect(e, s, record, again)
	case history.Read:
		return "the final read finds " + record + again + s.at()
	case history.LiveRead:
		return "the live read finds " + record + s.at()
	case history.Exempt:
		return record + " is owed no effect in " + n.source(s)
	case history.Deduplicated:
		return n.source(s) + " drops a repeat of " + record + ", by its idempotency key"
	case history.Input:
		return "the service was given " + record + " as" + n.detail(e)
	case history.Output:
		return "the effect of " + record + " in " + n.source(s) +
			byOutcome(e, " is not owed", " fails its check", " cannot be read") + n.detail(e)
	}
	return s.Type + " of " + record
}

func (n *narrator) ofEffect(e event, s Step, record, again string) string {
	switch effect := n.effects[s.Group]; {
	case effect == nil:
		return fmt.Sprintf("%s of group %s processes %s%s", s.Client, s.Group, record, again)
	case isFinding(e):
		return fmt.Sprintf("the last reading of %s has the effect of %s%s", effect.Source, record, again)
	case effect.Calls:
		return fmt.Sprintf("%s gets a call for %s%s", effect.Source, record, again)
	}
	return fmt.Sprintf("the effect of %s is seen%s%s", record, again, s.at())
}

func (n *narrator) ofClient(e event, s Step) string {
	switch e.Type {
	case history.Commit, history.WireCommit:
		return fmt.Sprintf("%s commits offset %d of %s for group %s%s%s", s.Client, e.Offset, s.partition(), s.Group,
			byOutcome(e, "", ", which fails", ", with an unknown outcome"), n.detail(e))
	case history.WireProduce:
		return fmt.Sprintf("a Produce of %s to %s by %s%s%s", english.Plural(int(e.Value), "record", ""), s.partition(),
			s.Client, byOutcome(e, " succeeds", " fails", " has an unknown outcome"), n.detail(e))
	case history.Assign:
		return s.Client + " is assigned " + s.partition()
	case history.Revoke:
		return s.Client + " gives up " + s.partition()
	case history.Seek:
		return s.Client + " moves its position in " + s.partition()
	case history.Crash:
		return s.Client + " crashes" + n.detail(e)
	case history.Terminate:
		return s.Client + " is sent SIGTERM"
	case history.TxnEnd:
		outcome := byOutcome(e, " commits", " aborts", " has an unknown outcome")
		return fmt.Sprint("transaction ", e.Txn, outcome, n.detail(e))
	}
	if e.Outcome == history.Fail {
		return "at the end the key has no one value in " + n.source(s) + n.detail(e)
	}
	return fmt.Sprintf("at the end the key has the value %d in %s", e.Value, n.source(s))
}

func (n *narrator) ofFault(e event) string {
	switch e.Type {
	case history.FaultStart:
		n.kinds[e.Op] = n.Text(e.Key)
		n.active = append(n.active, e.Op)
		return "the fault " + n.kinds[e.Op] + " begins" + n.detail(e)
	case history.FaultProof:
		return "the fault " + n.kinds[e.Op] + byOutcome(e, " landed", " did not land", " did not land") + n.detail(e)
	}
	n.active = slices.DeleteFunc(n.active, func(op uint64) bool { return op == e.Op })
	return "the fault " + n.kinds[e.Op] + byOutcome(e, " ends", " is not repaired", " is not repaired") + n.detail(e)
}

func byOutcome(e event, ok, failed, unknown string) string {
	switch e.Outcome {
	case history.OK:
		return ok
	case history.Fail:
		return failed
	}
	return unknown
}

func (n *narrator) detail(e event) string {
	if e.Text == 0 {
		return ""
	}
	return ": " + n.Text(e.Text)
}

func (n *narrator) source(s Step) string {
	if effect := n.effects[s.Group]; effect != nil {
		return effect.Source
	}
	return "the sink of group " + s.Group
}

func (s Step) partition() string {
	if s.Partition == nil {
		return s.Topic
	}
	return fmt.Sprintf("partition %d of %s", *s.Partition, s.Topic)
}

func (s Step) at() string {
	if s.Offset == nil {
		return ""
	}
	return fmt.Sprintf(" at offset %d of %s", *s.Offset, s.partition())
}
