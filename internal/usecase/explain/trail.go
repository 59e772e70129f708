package explain

import (
	"slices"

	"github.com/ordeal-harness/ordeal/history"
)

// Trail is what became of some records. It is the JSON document too.
type Trail struct {
	Version int `json:"version"`
	// Records are in the order of their first events.
	Records []*Record `json:"records"`
	Steps   []Step    `json:"steps"`
	// OfKey counts all the records that the producers sent for the key. Next is the --from that goes on where the limit
	// stopped.
	OfKey int    `json:"of_key,omitempty"`
	Next  uint64 `json:"next,omitempty"`
	// FinalRead says that the run read the log at its end, and Truncated that the history was cut off.
	FinalRead bool `json:"final_read"`
	Truncated bool `json:"truncated"`
}

// Record sums up one record's steps.
type Record struct {
	ID  uint64 `json:"id"`
	Key string `json:"key"`
	// Source is the record that it was made from.
	Source uint64 `json:"source,omitempty"`
	// Outcome is that of its send: "ok", "fail" or "unknown". It is empty if nobody sent it.
	Outcome string `json:"outcome,omitempty"`
	// Copies counts it in the final read.
	Copies int `json:"copies"`
	Polls  int `json:"polls"`
	// Effects counts them for each group that reads its topic, without those of a transaction not seen to commit.
	Effects map[string]int `json:"effects"`
}

// Step is one event.
type Step struct {
	// Time is in seconds from the start of the history, as in a report.
	Time float64 `json:"time"`
	// Type is as in an exported history.
	Type      string `json:"type"`
	Record    uint64 `json:"record,omitempty"`
	Client    string `json:"client,omitempty"`
	Group     string `json:"group,omitempty"`
	Topic     string `json:"topic,omitempty"`
	Partition *int32 `json:"partition,omitempty"`
	Offset    *int64 `json:"offset,omitempty"`
	Txn       uint64 `json:"txn,omitempty"`
	Outcome   string `json:"outcome,omitempty"`
	// Faults are the kinds of those that had begun and not ended.
	Faults []string `json:"faults,omitempty"`
	Text   string   `json:"text"`
}

func (f *follower) trail(r *history.Reader) *Trail {
	t := &Trail{
		Version: 1, Records: f.records(r), OfKey: f.ofKey, Next: f.next,
		FinalRead: f.hasFinalRead, Truncated: r.Truncated(),
	}
	unsettled := func(record *Record) bool {
		missing := record.Copies == 0 && (f.hasFinalRead || record.Polls == 0)
		for _, effects := range record.Effects {
			missing = missing || effects == 0
		}
		return missing
	}
	n := newNarrator(r)
	for _, e := range f.withContext(slices.ContainsFunc(t.Records, unsettled)) {
		t.Steps = append(t.Steps, n.step(e))
	}
	return t
}

func (f *follower) records(r *history.Reader) (records []*Record) {
	committed := map[uint64]bool{0: true}
	for _, e := range f.members {
		if e.Type == history.TxnEnd && e.Outcome == history.OK {
			committed[e.Txn] = true
		}
	}
	byID := map[uint64]*Record{}
	for _, e := range f.events {
		if e.ID == 0 {
			continue
		}
		record := byID[e.ID]
		if record == nil {
			record = &Record{ID: e.ID, Effects: map[string]int{}}
			byID[e.ID] = record
			records = append(records, record)
		}
		switch e.Type {
		case history.Send:
			record.Key, record.Source, record.Outcome = r.Text(e.Key), e.Source, history.Unknown.String()
			for _, g := range r.Header().Groups {
				if slices.Contains(g.Topics, r.Text(e.Topic)) && (g.Effect == nil || g.Effect.State == "") {
					record.Effects[g.Name] = 0
				}
			}
		case history.Sent:
			record.Outcome = e.Outcome.String()
		case history.Poll:
			record.Polls++
		case history.Read:
			record.Copies++
		case history.Process:
			if committed[e.Txn] {
				record.Effects[r.Text(e.Group)]++
			}
		}
	}
	return records
}
