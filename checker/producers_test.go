package checker

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ordeal-harness/ordeal/history"
)

// twoEntries has the producers p and q, each with settings written as NAME=VALUE.
func twoEntries(ofP, ofQ string) history.Header {
	h := history.Header{
		Claim:    history.Claim{Delivery: history.AtLeastOnce, Order: history.KeyOrder},
		Cluster:  history.Cluster{Driven: true},
		Settings: map[string]map[string]string{"topic": {"partitions": "3"}},
		Scopes:   map[string]history.Scope{},
	}
	for client, settings := range map[string]string{"p": ofP, "q": ofQ} {
		h.Scopes[client] = history.Scope{Role: history.RoleProducer, Clients: []string{client}}
		h.Settings[client] = map[string]string{}
		for _, setting := range strings.Fields(settings) {
			name, value, _ := strings.Cut(setting, "=")
			h.Settings[client][name] = value
		}
	}
	return h
}

func TestEachEntryOfTheProducersHasItsOwnRisks(t *testing.T) {
	const librdkafka = "client=librdkafka defaults=library enable.idempotence=true"
	for _, c := range []struct{ p, q, want, why string }{
		{"acks=all", "acks=all", "", ""},
		{"acks=0", "acks=all", "lost-write", "in entry 1 of the producers, a write is"},
		{"acks=all", "acks=0", "lost-write", "in entry 2 of the producers, a write is"},
		{"acks=0", "acks=0", "lost-write", "a write is"},
		{"threads=2", "threads=1", "write-reorder", "in entry 1"},
		{"partitioner=murmur2", "partitioner=crc32", "key-reorder", "producers with different partitioners"},
		{"partitioner=crc32", "partitioner=crc32", "", ""},
		{"client=java defaults=library", librdkafka, "key-reorder", "producers with different partitioners"},
		{"partitioner=crc32", librdkafka, "", ""},
		{"partitioner=crc32", "client=exec:mine defaults=library", "", ""}, // Its hash is unknown.
	} {
		var kinds []string
		risks := Risks(twoEntries(c.p, c.q))
		for _, r := range risks {
			kinds = append(kinds, r.Anomaly)
		}
		if strings.Join(kinds, " ") != c.want || len(risks) > 0 && !strings.HasPrefix(risks[0].Why, c.why) {
			t.Errorf("%s beside %s: got %+v, want %s: %s", c.p, c.q, risks, c.want, c.why)
		}
	}
	h := twoEntries("partitioner=murmur2", "partitioner=crc32")
	h.Settings["topic"]["partitions"] = "1"
	if risks := Risks(h); len(risks) > 0 {
		t.Errorf("one partition has the risks %+v", risks)
	}
}

// keyedSend has its times in milliseconds.
type keyedSend struct {
	client, key string
	sent, end   int64
}

func judgeSends(t *testing.T, h history.Header, sends []keyedSend) *Result {
	t.Helper()
	var file bytes.Buffer
	w, _ := history.NewWriter(&file, h)
	var events []history.Event
	for i, s := range sends {
		events = append(events, history.Event{
			Type: history.Send, Time: time.Duration(s.sent) * time.Millisecond, ID: uint64(i + 1), Seq: int64(i + 1),
			Client: w.Name(s.client), Topic: w.Name("t"), Key: w.Name(s.key),
		}, history.Event{
			Type: history.Sent, Time: time.Duration(s.end) * time.Millisecond, ID: uint64(i + 1), Offset: int64(i),
			Outcome: history.OK,
		})
	}
	slices.SortStableFunc(events, func(x, y history.Event) int { return int(x.Time - y.Time) })
	for _, e := range events {
		w.Append(e)
	}
	_ = w.Close()
	return judgeBytes(t, file.Bytes(), Options{}, nil)
}

func TestAnEntryThatWroteNothingKeepsARunFromPassing(t *testing.T) {
	const reason = "no record of entry 2 of the producers was acknowledged"
	for second, want := range map[string]bool{"p": true, "q": false, "q.2": false} {
		result := judgeSends(t, twoEntries("", ""), []keyedSend{{"p", "a", 1, 2}, {second, "a", 3, 4}})
		if slices.Contains(result.Reasons, reason) != want {
			t.Errorf("with a send of %s, the reasons are %q", second, result.Reasons)
		}
	}
}

// q sends 100 records a second, but none from 5 s to 10 s. p sends one of the same key, just before q goes on.
func TestAProducerThatAwaitsItsTurnCannotHideAnOutage(t *testing.T) {
	for name, c := range map[string]struct {
		ofP     keyedSend
		wantP99 float64
	}{
		"it waited for p": {keyedSend{"p", "a", 5001, 9999}, 4.85},
		"both paused":     {keyedSend{"p", "a", 9997, 9999}, 0.002},
	} {
		sends := []keyedSend{c.ofP}
		for now := int64(10); now < 15_000; now += 10 {
			if now < 5000 || now >= 10_000 {
				sends = append(sends, keyedSend{"q", "a", now, now + 2})
			}
		}
		result := judgeSends(t, twoEntries("rate=unlimited count=1", "rate=100 count=1"), sends)
		if got := result.Availability.Latency.P99; math.Abs(got-c.wantP99) > 0.03*c.wantP99 {
			t.Errorf("%s: the 99th percentile is %v, want %v", name, got, c.wantP99)
		}
	}
}
