package scan

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/checker/topiccheck"
)

func TestPaths(t *testing.T) {
	for path, want := range map[string]string{
		"$.event_id": "event_id", "event-id": "event-id", ".a.b": "a b", "$.items[0].id": "items 0 id",
		"$['a.b'].c": "a.b c", `$["a"]`: "a", "$id": "$id",
		"$": "", "$.": "", "$..id": "", "$.items[*].id": "", "$.*": "", "$.a[": "",
	} {
		if got := strings.Join(parsePath(path), " "); got != want {
			t.Errorf("%s is %q, want %q", path, got, want)
		}
	}
}

func extract(t *testing.T, fields Fields, r *kgo.Record) topiccheck.Record {
	f, err := fields.compile("--")
	if err != nil {
		t.Skip(err)
	}
	x := extractor{finder: f, seen: newSightings()}
	x.add(r)
	return x.records[0]
}

func TestFieldsStayText(t *testing.T) {
	for _, c := range []struct {
		value, id string
		seq       int64
		flaw      topiccheck.Flaw
	}{
		{`{"id":"007","seq":"12"}`, "007", 12, topiccheck.NoFlaw},
		{`{"id":9007199254740993,"seq":9007199254740993}`, "9007199254740993", 9007199254740993, topiccheck.NoFlaw},
		{` {"seq":7.0, "id":"\u00e9"} `, "é", 7, topiccheck.NoFlaw},
		{`{"id":"a","seq":1.5}`, "a", 0, topiccheck.NoSeq},
		{`{"id":"a","seq":9223372036854775807}`, "a", 0, topiccheck.NoSeq},
		{`{"id":{"card":"4111"},"seq":1}`, "", 1, topiccheck.NoID},
		{`{"id":null,"seq":1}`, "", 1, topiccheck.NoID},
		{`{"id":"a","seq":12`, "", 0, topiccheck.NotJSON},
		{``, "", 0, topiccheck.NotJSON},
	} {
		got := extract(t, Fields{IDPath: "id", SeqPath: "seq"}, &kgo.Record{Key: []byte("k"), Value: []byte(c.value)})
		if string(got.ID) != c.id || got.Seq != c.seq || got.Flaw != c.flaw {
			t.Errorf("%s gives %q, %d and %q", c.value, got.ID, got.Seq, got.Flaw)
		}
	}
}

func TestInstants(t *testing.T) {
	now := time.Date(2026, 2, 3, 12, 0, 0, 0, time.UTC)
	for text, ago := range map[string]time.Duration{
		"90m": 90 * time.Minute, "2d": 48 * time.Hour, "2026-02-03T12:00:00+01:00": time.Hour,
		"2026-02-03T11:59Z": time.Minute, "1770119999000": time.Second,
	} {
		if got, err := ParseInstant(text, now); err != nil || now.Sub(got) != ago {
			t.Errorf("%s is %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"2026-02-03T11:00:00", "2026-02-03", "1770119999", "-2h", "0", "yesterday"} {
		if got, err := ParseInstant(text, now); err == nil {
			t.Errorf("%s is taken for %v", text, got)
		}
	}
}

func FuzzFields(f *testing.F) {
	f.Add("$.a[0]['b.c']", []byte(`{"a":[{"b.c":"1e3"}]}`))
	f.Fuzz(func(t *testing.T, path string, value []byte) {
		got := extract(t, Fields{IDPath: path, SeqPath: path}, &kgo.Record{Key: []byte("k"), Value: value})
		isWhole := len(got.ID) > 0 && got.HasSeq
		if path != "" && isWhole != (got.Flaw == topiccheck.NoFlaw) || max(got.Seq, -got.Seq) > topiccheck.MaxSeq ||
			slices.Contains(parsePath(path), "") {
			t.Errorf("%+v", got)
		}
	})
}

func FuzzInstant(f *testing.F) {
	f.Add("2026-02-03T11:59Z")
	f.Add("3d")
	f.Fuzz(func(t *testing.T, text string) {
		if got, err := ParseInstant(text, time.Unix(2e9, 0)); err == nil && got.IsZero() {
			t.Error("the time would set no bound")
		}
	})
}
