package reports

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/history"
)

// recording makes a history for the checker to judge, so that a page is tested against what really reaches it.
type recording struct {
	history.Header
	topic  string
	events []fields
	// logs holds the records of each partition of the topic.
	logs [][]int
	sent int
}

type fields = map[string]any

func newRecording(topic string, partitions int) *recording {
	return &recording{topic: topic, logs: make([][]int, partitions), Header: history.Header{
		Version: 3, Scenario: "recorded", Seed: 42, Started: time.Date(2026, 3, 9, 14, 5, 0, 0, time.UTC),
		Cluster: history.Cluster{Kind: "toy", Driven: true, Replicates: true},
		Claim:   history.Claim{Delivery: history.AtLeastOnce, Order: history.KeyOrder},
		Groups:  []history.Group{{Name: "g", Topics: []string{topic}, Scope: "consumer"}},
		Rerun:   []string{"--cluster", "toy", "--seed", "42"},
	}}
}

// at adds an event from pairs of a field and its value. It is in the topic and the group g, and went well.
func (h *recording) at(seconds float64, kind string, pairs ...any) {
	e := fields{"type": kind, "time": int64(seconds * 1e9), "topic": h.topic, "group": "g", "outcome": "ok"}
	for pair := range slices.Chunk(pairs, 2) {
		e[pair[0].(string)] = pair[1]
	}
	h.events = append(h.events, e)
}

// write sends a record with its partition's key, and returns a function that has a consumer process it.
func (h *recording) write(seconds float64, partition int) (process func(seconds float64, consumer string)) {
	h.sent++
	id, offset := h.sent, len(h.logs[partition])
	h.logs[partition] = append(h.logs[partition], id)
	h.at(seconds, "send", "client", "p", "id", id, "key", fmt.Sprint("k", partition))
	h.at(seconds+0.01, "sent", "id", id, "partition", partition, "offset", offset)
	return func(seconds float64, consumer string) {
		h.at(seconds, "process", "client", consumer, "id", id, "partition", partition, "offset", offset)
	}
}

// fire plans a fault, and has it land once.
func (h *recording) fire(kind, target string, start, end float64) {
	h.Faults = append(h.Faults, history.Fault{Kind: kind, Target: target})
	op := len(h.Faults)
	h.at(start, "fault-start", "op", op, "value", op-1, "key", kind, "text", target)
	h.at(end, "fault-proof", "op", op, "text", "it was measured")
	h.at(end, "fault-end", "op", op)
	h.at(end+0.25, "fault-recovered", "op", op)
}

// finish drains the group and reads the topic to its end.
func (h *recording) finish(seconds float64) {
	h.at(seconds, "phase", "text", history.PhaseRecovered)
	for partition, log := range h.logs {
		h.at(seconds, "log-end", "partition", partition, "offset", len(log))
		h.at(seconds, "drained", "partition", partition, "offset", len(log))
	}
	for partition, log := range h.logs {
		for offset, id := range log {
			h.at(seconds, "read", "id", id, "partition", partition, "offset", offset)
		}
		h.at(seconds, "read-end", "partition", partition, "offset", len(log))
	}
	h.at(seconds, "phase", "text", history.PhaseEnd)
}

func (h *recording) judge(t *testing.T, verdict string) *checker.Result {
	t.Helper()
	slices.SortStableFunc(h.events, func(a, b fields) int { return cmp.Compare(a["time"].(int64), b["time"].(int64)) })
	var text bytes.Buffer
	out := json.NewEncoder(&text)
	must(t, out.Encode(h.Header))
	for _, e := range h.events {
		must(t, out.Encode(e))
	}
	reader, err := history.NewReader(&text)
	must(t, err)
	defer reader.Close()
	r, err := checker.Judge(reader, checker.Options{})
	must(t, err)
	if r.Verdict != verdict {
		t.Fatalf("the history gives %s, want %s:\n%s", r.Verdict, verdict, verdictOf(t, r))
	}
	return r
}

// steady writes and processes two records in each partition, within the first three seconds.
func steady(topic string, partitions int) *recording {
	h := newRecording(topic, partitions)
	h.at(0, "join", "client", "c1")
	for p := range partitions {
		h.at(0, "leader", "partition", p, "value", 1, "text", "1,2,3")
		h.at(0, "assign", "partition", p, "client", "c1", "value", 1)
		h.write(0.5, p)(1.5, "c1")
		h.write(2, p)(2.5, "c1")
	}
	return h
}

// storedPage returns the page of a run whose folder can be run again.
func storedPage(t *testing.T, r *checker.Result, plan string) string {
	t.Helper()
	dir := t.TempDir()
	put(t, dir, "plan.json", fmt.Sprintf(`{"scenario": %q, "seed": %d%s}`, r.Scenario, r.Seed, plan))
	put(t, dir, "scenario.yaml", "")
	put(t, dir, "history.ordeal", "")
	must(t, WriteRun(dir, r))
	return read(t, dir, "report.html")
}

// part returns the words of a page from one piece of markup to the next of another.
func part(t *testing.T, page, from, to string) string {
	t.Helper()
	_, rest, found := strings.Cut(page, from)
	if !found {
		t.Fatalf("the page has no %s", from)
	}
	markup, _, _ := strings.Cut(rest, to)
	text := regexp.MustCompile(`<[^>]*>`).ReplaceAllString(markup, " ")
	return strings.Join(strings.Fields(html.UnescapeString(text)), " ")
}

func answerOf(t *testing.T, page string) string { return part(t, page, "</h1>", "</header>") }

func storyOf(t *testing.T, page string) string { return part(t, page, `<ol class="steps">`, "</div>") }

func lastCommand(page string) string {
	command, _, _ := strings.Cut(page[strings.LastIndex(page, "<pre>")+len("<pre>"):], "</pre>")
	return html.UnescapeString(command)
}

func inOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("no %q in its place in:\n%s", part, text)
		}
	}
}
