package hunt

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/history"
)

// particular matches what differs between two cases of one error: topics, addresses and numbers.
var particular = regexp.MustCompile(`ordeal-\S+|[0-9]+`)

// states returns what a run reached, in words that are the same for any run that reaches the same.
func states(dir string, r *checker.Result) map[string]bool {
	reached := map[string]bool{}
	if r == nil {
		return reached
	}
	for _, a := range r.Anomalies {
		reached["anomaly "+a.Kind] = true
	}
	reader, err := history.Open(dir)
	if err != nil { // it has just been judged
		return reached
	}
	defer reader.Close()
	w := watch{Reader: reader, reached: reached, active: map[uint64]string{}, commits: map[[2]uint64]bool{}, leaders: map[[2]int64]int64{}}
	for events, err := reader.Next(); err == nil; events, err = reader.Next() {
		for i := range events {
			w.see(&events[i])
		}
	}
	return reached
}

// watch follows what is going on at each event.
type watch struct {
	*history.Reader
	reached map[string]bool
	// active holds the kind of each firing in force, and commits those of offsets and transactions that are open.
	active  map[uint64]string
	commits map[[2]uint64]bool
	leaders map[[2]int64]int64
}

func (w *watch) see(e *history.Event) {
	switch e.Type {
	case history.FaultStart:
		what := w.Text(e.Key)
		if faults := w.Header().Faults; int(e.Value) < len(faults) {
			w.reached[what+" at "+faults[e.Value].Target] = true
		}
		w.happen(what)
		w.active[e.Op] = what
	case history.FaultProof:
		if e.Outcome == history.OK { // the proof names the request and the error code
			w.reached[w.active[e.Op]+": "+w.general(e.Text)] = true
		}
	case history.FaultEnd:
		delete(w.active, e.Op)
	case history.Commit:
		w.commits[[2]uint64{e.Op, 0}] = true
	case history.TxnCommit:
		w.commits[[2]uint64{0, e.Txn}] = true
	case history.Sent, history.Committed, history.TxnEnd:
		if delete(w.commits, [2]uint64{e.Op, e.Txn}); e.Text != 0 {
			w.happen("error " + w.general(e.Text))
		}
	case history.Assign, history.Revoke:
		w.happen("a rebalance")
	case history.Crash:
		w.happen("a crash")
	case history.Leader:
		place := [2]int64{int64(e.Topic), int64(e.Partition)}
		if before, known := w.leaders[place]; known && before != e.Value {
			w.happen("an election")
		}
		w.leaders[place] = e.Value
		w.happen(fmt.Sprint(strings.Count(w.Text(e.Text), ",")+1, " in sync"))
	default:
	}
}

func (w *watch) general(text history.Name) string {
	return particular.ReplaceAllString(w.Text(text), "")
}

// happen notes something, and all that it coincides with.
func (w *watch) happen(what string) {
	w.reached[what] = true
	for _, fault := range w.active {
		w.reached[what+" during "+fault] = true
	}
	if len(w.commits) > 0 {
		w.reached[what+" during a commit"] = true
	}
}
