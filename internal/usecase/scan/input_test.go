package scan

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/checker"
)

// consoleOf prints a line for each text, which stands before the value.
func consoleOf(columns ...string) (text []byte) {
	for i, before := range columns {
		text = fmt.Appendf(text, "Partition:0\tOffset:%d\t%s\t{\"id\":%d,\"seq\":%d}\n", i, before, i, i)
	}
	return text
}

func valuesOf(values ...string) []byte {
	var records []*kgo.Record
	for i, value := range values {
		records = append(records, &kgo.Record{Offset: int64(i), Key: []byte("k"), Value: []byte(value)})
	}
	return kcatOf(records...)
}

func TestARefusalGivesItsCauseAndNoData(t *testing.T) {
	var pretty bytes.Buffer
	if err := json.Indent(&pretty, kcatOf(numbered(0, 0, 1, 1)), "", "  "); err != nil {
		t.Fatal(err)
	}
	const byMail = `{"to":{"private@example.org":1}}`
	for words, text := range map[string][]byte{
		"give --no-headers":     consoleOf("token:private", "token:private,b:c"),
		"headers and no key":    consoleOf("token:private", "NO_HEADERS", "token:private"),
		"jq -c":                 pretty.Bytes(),
		"fields are $.a.*, $.n": valuesOf(`{"a":{"private":{"n":1}},"n":1}`),
		"fields are $.to.*":     valuesOf(byMail, byMail),
		"fields are $.by.*":     valuesOf(`{"by":{"private":1}}`, `{"by":{"private":1}}`, `{"by":{"other":1}}`),
		"fields are $.*":        valuesOf(`{"private12345678":1}`),
		"too large":             valuesOf(`{"id":1,"seq":18446744073709551615}`),
	} {
		_, err := Run(t.Context(), request(text))
		if err == nil || !strings.Contains(err.Error(), words) || strings.Contains(err.Error(), "private") {
			t.Errorf("%v, want %s", err, words)
		}
	}
}

func TestAKeyWithAColonIsReadWhereThatIsSettled(t *testing.T) {
	told := request(consoleOf("user:1", "user:1"))
	told.NoHeaders = true
	for i, r := range []Request{
		told, request(consoleOf("user:1", "user:1", "plain")), request(consoleOf(`{"user":1}`, `{"user":1}`)),
		request(consoleOf("NO_HEADERS\tuser:1", "a:b\tuser:1")),
	} {
		if got := mustRun(t, r); got.Verdict != checker.Pass {
			t.Error(i, got.Reasons)
		}
	}
}

func TestLargeNumbersAreJudged(t *testing.T) {
	const large = 6_000_000_000_000_000_000
	for want, seqs := range map[int64][2]int64{2: {large, large + 3}, math.MaxInt64: {-large, large}} {
		got := mustRun(t, request(kcatOf(numbered(0, 0, seqs[0], 1), numbered(0, 1, seqs[1], 2))))
		if got.Verdict != checker.Violation || got.Anomalies[0].Count != want {
			t.Error(seqs, got.Verdict, got.Anomalies)
		}
	}
}

func TestWhatWasNotReadIsNoPass(t *testing.T) {
	clean := string(kcatOf(numbered(0, 0, 1, 1), numbered(0, 1, 2, 2)))
	wide := strings.Join(strings.Split(clean+clean, ""), "\x00")
	for words, text := range map[string]string{
		"in the partitions [1]":    clean + string(kcatOf(&kgo.Record{Partition: 1, Value: []byte("{}")})),
		"4 of 6 records":           clean + "\x00" + wide,
		"lines that are no record": clean + strings.Repeat("b3JkZXJz\n", 80),
		"too large to compare":     clean + strings.Replace(string(kcatOf(numbered(0, 2, 3, 3))), ":3}", ":1e30}", 1),
	} {
		got := mustRun(t, request([]byte(text)))
		if got.Verdict != checker.Inconclusive || !strings.Contains(strings.Join(got.Reasons, " "), words) {
			t.Error(words, got.Verdict, got.Reasons)
		}
	}
}

func TestNoAdviceNamesAFlagThatWasGiven(t *testing.T) {
	got := mustRun(t, request(valuesOf("avro", "avro")))
	if advice := fmt.Sprint(got.Reasons, got.Unchecked); strings.Contains(advice, "--") {
		t.Error(advice)
	}
}
