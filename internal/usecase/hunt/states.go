package hunt

import (
	"fmt"
	"regexp"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/history"
)

// runSpecific matches what differs between two occurrences of one error: topics, addresses and numbers.
var runSpecific = regexp.MustCompile(`ordeal-\S+|[0-9]+`)

// fingerprint is equal for two occurrences of one message. It is only ever compared, so any wording will do.
func fingerprint(message string) string { return runSpecific.ReplaceAllString(message, "") }

// states returns what a run reached, under names that are the same for any run that reaches the same.
func states(dir string, r *checker.Result) map[string]bool {
	if r == nil {
		return nil
	}
	c := coverage{
		reached:      map[string]bool{},
		activeFaults: map[uint64]string{},
		openCommits:  map[commit]bool{},
		leaders:      map[partition]int64{},
	}
	for _, a := range r.Anomalies {
		c.reached["anomaly "+a.Kind] = true
	}
	// The checker has already reported any damage, so use as much of the history as can be read.
	reader, err := history.Open(dir)
	if err != nil {
		return c.reached
	}
	defer reader.Close()
	for events, err := reader.Next(); err == nil; events, err = reader.Next() {
		for i := range events {
			c.add(reader, &events[i])
		}
	}
	return c.reached
}

// coverage collects a history's states, and tracks what is in progress at each event.
type coverage struct {
	reached map[string]bool
	// activeFaults holds the kind of each firing that has not ended.
	activeFaults map[uint64]string
	openCommits  map[commit]bool
	leaders      map[partition]int64
}

// commit identifies a commit of offsets by its operation, or one of a transaction.
type commit struct{ op, txn uint64 }

type partition struct{ topic, number int64 }

func (c *coverage) add(reader *history.Reader, e *history.Event) {
	switch e.Type {
	case history.FaultStart:
		kind := reader.Text(e.Key)
		if faults := reader.Header().Faults; int(e.Value) < len(faults) {
			c.reached[kind+" at "+faults[e.Value].Target] = true
		}
		c.reach(kind)
		c.activeFaults[e.Op] = kind
	case history.FaultProof:
		if e.Outcome == history.OK { // Proofs differ by request and by error code.
			c.reached[c.activeFaults[e.Op]+": "+fingerprint(reader.Text(e.Text))] = true
		}
	case history.FaultEnd:
		delete(c.activeFaults, e.Op)
	case history.Commit:
		c.openCommits[commit{op: e.Op}] = true
	case history.TxnCommit:
		c.openCommits[commit{txn: e.Txn}] = true
	case history.Sent, history.Committed, history.TxnEnd:
		delete(c.openCommits, commit{op: e.Op, txn: e.Txn})
		if e.Text != 0 {
			c.reach("error " + fingerprint(reader.Text(e.Text)))
		}
	case history.Assign, history.Revoke:
		c.reach("a rebalance")
	case history.Crash:
		c.reach("a crash")
	case history.Leader:
		p := partition{topic: int64(e.Topic), number: int64(e.Partition)}
		if before, known := c.leaders[p]; known && before != e.Value {
			c.reach("an election")
		}
		c.leaders[p] = e.Value
		inSync := history.ParseReplicas(reader.Text(e.Text))
		c.reach(fmt.Sprint(len(inSync), " in sync"))
	default:
	}
}

// reach notes a state, and its combination with each thing that is in progress.
func (c *coverage) reach(state string) {
	c.reached[state] = true
	for _, fault := range c.activeFaults {
		c.reached[state+" during "+fault] = true
	}
	if len(c.openCommits) > 0 {
		c.reached[state+" during a commit"] = true
	}
}
