package causes

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/checker/internal/facts"
	"github.com/ordeal-harness/ordeal/history"
)

// A script is a little history of a service that reads the topic in. A line is `MILLISECONDS TYPE field=value...`, as
// in JSON Lines but with began in milliseconds too. Left out are the process A, partition 0 and the outcome ok. Record
// N stands at offset N-1, has the key k and the amount 2^N. The other lines are:
//
//	effect KIND [STATE]          where the effects land; a topic is called out
//	MS inputs FIRST LAST         those records are sent and logged
//	MS done ID... [at=OFFSET]    they take effect, in the output from that offset on
//	want ANOMALY ID... CODE      the cause of that example, or "none"; and optionally `: WORDS` of its summary
//	risks ANOMALY...             all that the settings leave open
type script struct {
	*testing.T
	group history.Group
	lines []map[string]any
}

func TestLittleHistories(t *testing.T) {
	text, err := os.ReadFile("testdata/histories.txt")
	if err != nil {
		t.Fatal(err)
	}
	for _, block := range strings.Split(string(text), "== ")[1:] {
		name, body, _ := strings.Cut(block, "\n")
		t.Run(name, func(t *testing.T) {
			s := &script{T: t}
			if !strings.Contains(body, "\nwant ") && !strings.Contains(body, "\nrisks") {
				t.Fatal("the script expects nothing")
			}
			for line := range strings.Lines(body) {
				line, words, _ := strings.Cut(strings.TrimSpace(line), ": ")
				if line != "" {
					s.take(strings.Fields(line), words)
				}
			}
		})
	}
}

func (s *script) take(line []string, words string) {
	switch line[0] {
	case "effect":
		effect := &history.Effect{Group: "g", Input: "in", Kind: line[1], Calls: line[1] == "http"}
		effect.State = strings.Join(line[2:], "")
		output := map[string]string{"topic": "out", "http": "calls"}[line[1]]
		s.group = history.Group{Name: "g", Topics: []string{"in"}, Output: output, Effect: effect}
	case "want":
		s.want(line[1], line[2:len(line)-1], line[len(line)-1], words)
	case "risks":
		var got []string
		for _, r := range s.read().Risks() {
			got = append(got, r.Anomaly)
		}
		if !slices.Equal(got, line[1:]) {
			s.Errorf("the risks are %v, want %v", got, line[1:])
		}
	default:
		s.event(line[0], line[1], line[2:])
	}
}

func (s *script) event(at, kind string, rest []string) {
	add := func(kind, format string, args ...any) {
		s.event(at, kind, strings.Fields(fmt.Sprintf(format, args...)))
	}
	switch kind {
	case "inputs":
		for id := number(rest[0]); id <= number(rest[1]); id++ {
			add("send", "client=p topic=in key=k id=%d value=%d", id, 1<<id)
			add("sent", "id=%d offset=%d", id, id-1)
			add("read", "id=%d topic=in offset=%d", id, id-1)
		}
	case "done":
		first, inLog := strings.CutPrefix(rest[len(rest)-1], "at=")
		for i, id := range rest {
			if !inLog {
				add("process", "id=%s partition=-1", id)
			} else if i < len(rest)-1 {
				add("process", "id=%s topic=%s offset=%d", id, s.group.Output, number(first)+i)
			}
		}
	default:
		s.lines = append(s.lines, eventLine(at, kind, rest))
	}
}

func eventLine(at, kind string, fields []string) map[string]any {
	line := map[string]any{
		"type": kind, "time": number(at) * 1e6, "client": "A", "group": "g", "partition": 0, "outcome": "ok",
	}
	maps.Copy(line, map[string]map[string]any{
		"wire-commit":  {"topic": "in", "began": (number(at) - 1) * 1e6},
		"wire-produce": {"topic": "out", "began": (number(at) - 1) * 1e6, "seq": -1, "key": "idempotent", "value": 1},
	}[kind])
	for _, field := range fields {
		name, value, _ := strings.Cut(field, "=")
		line[name] = value
		if n, err := strconv.Atoi(value); err == nil {
			line[name] = n
		}
		if name == "began" {
			line[name] = number(value) * 1e6
		}
	}
	return line
}

func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

func (s *script) read() *Wire {
	header := history.Header{
		Version: 3, Claim: history.Claim{Delivery: history.ExactlyOnce, Order: history.KeyOrder},
		FaultKinds: map[string]history.FaultKind{
			"fail": {Traits: []history.Trait{history.RefusesCalls}},
			"drop": {Traits: []history.Trait{history.WithholdsAnswers}},
		},
	}
	if s.group.Name != "" {
		header.Groups = []history.Group{s.group}
	}
	var text bytes.Buffer
	out := json.NewEncoder(&text)
	_ = out.Encode(header)
	for _, line := range s.lines {
		_ = out.Encode(line)
	}
	r, err := history.NewReader(&text)
	if err != nil {
		s.Fatal(err)
	}
	defer r.Close()
	f, err := facts.Read(r)
	if err != nil {
		s.Fatal(err)
	}
	return Read(f)
}

func (s *script) want(kind string, ids []string, code, words string) {
	example := Example{Anomaly: kind, Group: s.group.Name}
	for _, id := range ids {
		example.Records = append(example.Records, uint64(number(id)))
	}
	got := cmp.Or(s.read().Explain(example), &Cause{Code: "none"})
	if string(got.Code) != code || !strings.Contains(got.Summary, words) {
		s.Errorf("the cause is %s (%s), want %s with %q", got.Code, got.Summary, code, words)
	}
}
