package explain

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
)

// stored writes a history in which a crash makes record 1 come twice, a kill loses record 2, whose offset record 3 then
// takes, and record 4 is made from record 3.
func stored(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "history.ordeal")
	w, err := history.Create(path, history.Header{Groups: []history.Group{{Name: "g", Topics: []string{"t"}}}})
	if err != nil {
		t.Fatal(err)
	}
	n := w.Name
	topic, g, p, c1, c2 := n("t"), n("g"), n("p"), n("c1"), n("c2")
	for i, e := range []history.Event{
		{Type: history.FaultStart, Op: 1, Key: n("delay")},
		{Type: history.FaultEnd, Op: 1, Outcome: history.OK},
		{Type: history.Send, ID: 1, Client: p, Topic: topic, Key: n("alice")},
		{Type: history.Sent, ID: 1, Outcome: history.OK},
		{Type: history.Poll, ID: 1, Client: c1, Group: g, Topic: topic},
		{Type: history.Process, ID: 1, Client: c1, Group: g, Topic: topic},
		{Type: history.FaultStart, Op: 2, Key: n("crash-consumer")},
		{Type: history.Commit, Op: 7, Client: c1, Group: g, Topic: topic, Offset: 1},
		{Type: history.Crash, Client: c1},
		{Type: history.FaultEnd, Op: 2, Outcome: history.OK},
		{Type: history.Assign, Client: c2, Group: g, Topic: topic},
		{Type: history.Poll, ID: 1, Client: c2, Group: g, Topic: topic},
		{Type: history.Process, ID: 1, Client: c2, Group: g, Topic: topic},
		{Type: history.Commit, Op: 8, Client: c2, Group: g, Topic: topic, Offset: 1},
		{Type: history.Committed, Op: 8, Outcome: history.OK},
		{Type: history.Send, ID: 2, Client: p, Topic: topic, Key: n("bob\x1b[2J")},
		{Type: history.Sent, ID: 2, Outcome: history.OK, Offset: 1},
		{Type: history.FaultStart, Op: 3, Key: n("kill")},
		{Type: history.FaultEnd, Op: 3, Outcome: history.OK},
		{Type: history.Send, ID: 3, Client: p, Topic: topic, Key: n("alice")},
		{Type: history.Sent, ID: 3, Outcome: history.Unknown, Partition: -1, Offset: -1, Text: n("timed out")},
		{Type: history.Process, ID: 3, Client: c2, Group: g, Topic: topic, Offset: 1, Txn: 5},
		{Type: history.Send, ID: 4, Source: 3, Client: c2, Topic: n("out"), Key: n("alice"), Txn: 5},
		{Type: history.TxnEnd, Client: c2, Txn: 5, Outcome: history.Fail},
		{Type: history.Read, ID: 1, Topic: topic},
		{Type: history.Read, ID: 3, Topic: topic, Offset: 1},
		{Type: history.ReadEnd, Topic: topic, Offset: 2},
		{Type: history.Phase, Text: n(history.PhaseEnd)},
	} {
		e.Time = time.Duration(i+1) * time.Second
		w.Append(e)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return path
}

func mustFollow(t *testing.T, q Query) *Trail {
	trail, err := Follow(q, stored(t))
	if err != nil {
		t.Fatal(err)
	}
	return trail
}

func TestARecordsSteps(t *testing.T) {
	const want = `record 1 of key alice: acknowledged, 1 copy in the final read, 2 polls, 2 effects in g

   3.000000s  p sends record 1 to t
   4.000000s  record 1 is acknowledged at offset 0 of partition 0 of t
   5.000000s  c1 polls record 1 at offset 0 of partition 0 of t
   6.000000s  c1 of group g processes record 1
   7.000000s  the fault crash-consumer begins
   8.000000s  c1 commits offset 1 of partition 0 of t for group g, with an unknown outcome  [during crash-consumer]
   9.000000s  c1 crashes  [during crash-consumer]
  10.000000s  the fault crash-consumer ends
  11.000000s  c2 is assigned partition 0 of t
  12.000000s  c2 polls record 1 again at offset 0 of partition 0 of t
  13.000000s  c2 of group g processes record 1 again
  14.000000s  c2 commits offset 1 of partition 0 of t for group g
  25.000000s  the final read finds record 1 at offset 0 of partition 0 of t`
	if got := mustFollow(t, Query{Record: 1}).Text(); got != want {
		t.Errorf("got:\n%s", got)
	}
}

func TestWhatIsFollowed(t *testing.T) {
	alice := "alice"
	for name, c := range map[string]struct {
		query Query
		ids   []uint64
		words string
	}{
		"a lost record":            {Query{Record: 2}, []uint64{2}, "the fault kill begins"},
		"an offset of two records": {Query{Offset: "0:1"}, []uint64{2, 3, 4}, "0 copies in the final read"},
		"an offset with its topic": {Query{Offset: "t:0:0"}, []uint64{1}, "2 effects in g"},
		"a key":                    {Query{Key: &alice, Limit: 9}, []uint64{1, 3, 4}, "made from record 3"},
		"a key's first record":     {Query{Key: &alice, Limit: 1}, []uint64{1}, "add --from 3"},
		"an effect that was aborted": {
			Query{Key: &alice, Limit: 1, From: 3}, []uint64{3, 4},
			"unknown outcome, 1 copy in the final read, 0 effects in g",
		},
	} {
		trail := mustFollow(t, c.query)
		var ids []uint64
		for _, r := range trail.Records {
			ids = append(ids, r.ID)
		}
		if text := trail.Text(); !slices.Equal(ids, c.ids) || !strings.Contains(text, c.words) ||
			strings.Contains(text, "\x1b") || strings.Contains(text, "delay") {
			t.Errorf("%s: followed %v, want %v with %q:\n%s", name, ids, c.ids, c.words, text)
		}
	}
}

func TestWhatDoesNotExistIsRefusedWithWhatDoes(t *testing.T) {
	alice, misspelt := "alice", "alcie"
	for words, q := range map[string]Query{
		"no record 9; its records have ids from 1 to 4": {Record: 9},
		`no key "alcie"; it has "alice", "bob\x1b[2J"`:  {Key: &misspelt, Limit: 1},
		"no record from 9 on":                           {Key: &alice, Limit: 1, From: 9},
		"each partition's last is at t:0:1":             {Offset: "0:7"},
		"--offset is PARTITION:OFFSET":                  {Offset: "7"},
	} {
		if _, err := Follow(q, stored(t)); exit.Of(err) != exit.BadInput || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
}
