package checker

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

	"github.com/ordeal-harness/ordeal/history"
)

// A script is a little history. A line is an event as in JSON Lines, `TYPE [ID] [@OFFSET] [field=value...]`,
// a millisecond after the last. Left out are topic t, partition 0, key a, producer p, consumer c,
// group g and the outcome ok. The other lines are:
//
//	claim DELIVERY ORDER [forbid=KIND] [sink=KIND] [deduplicates] [fault=KIND] [output=TOPIC]
//	write ...         send, and sent
//	consume ...       poll, and process
//	effect ID ...     process, with no place in a log; it makes the history one of version 2
//	entry GROUP ...   an effect of a service, in place of the group g: [stage=] [input=] [output=] [state=] [instead]
//	log 1 - 2 / 3     a complete final read of two partitions, with a gap; the group has drained them
//	wait SECONDS
//	cut               the history has no end
//	want VERDICT ...  the verdict and every anomaly, as KIND=COUNT, with ~ before an allowed one
//	cause CODE ...    the causes of the anomalies' examples; without this line they have none
//	reason WORDS      a part of a reason, or of what is left unchecked
//	incident KIND ... every incident, or none
//
// The lines for retention, compaction and share groups are those of takeRemoval and takeShare.
type script struct {
	name, want string
	// notes holds the lines cause, reason and incident.
	notes  map[string]string
	header history.Header
	lines  []map[string]any
	now    int64
	cut    bool
}

func newScript(name string) *script {
	return &script{name: name, notes: map[string]string{}, header: history.Header{
		Version: 1, Claim: history.Claim{Delivery: history.AtLeastOnce, Order: history.KeyOrder},
		Groups: []history.Group{{Name: "g", Topics: []string{"t"}}},
	}}
}

// do takes lines that semicolons divide.
func (s *script) do(format string, args ...any) {
	for line := range strings.SplitSeq(fmt.Sprintf(format, args...), ";") {
		words := strings.Fields(line)
		s.take(words[0], words[1:])
	}
}

func readScripts(t *testing.T, path string) (scripts []*script) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		if name, opens := strings.CutPrefix(strings.TrimSpace(line), "== "); opens {
			scripts = append(scripts, newScript(name))
		} else if words := strings.Fields(line); len(words) > 0 {
			scripts[len(scripts)-1].take(words[0], words[1:])
		}
	}
	return scripts
}

// readAnomalyScripts returns those of one kind. So that each can be about one record and still
// pass, each begins with a correct pair of another key, in a topic of its own.
func readAnomalyScripts(t *testing.T, kind string) []*script {
	t.Helper()
	scripts := readScripts(t, "testdata/anomalies/"+kind+".txt")
	for _, s := range scripts {
		pair := new(script)
		g := &s.header.Groups[0]
		if g.Effect != nil {
			continue
		}
		lines := []string{
			"write 901 @0", "write 902 @1", "consume 901 @0", "consume 902 @1", "state value=0", "log 901 902",
		}
		for _, line := range lines {
			if words := strings.Fields(line + " topic=pair key=z client=z"); words[0] != "state" || g.Sink != "" {
				pair.take(words[0], words[1:])
			}
		}
		for _, line := range pair.lines {
			line["time"] = 0
			line["began"] = 0
		}
		s.lines = append(pair.lines, s.lines...)
		g.Topics = append(g.Topics, "pair")
		// The pair's partition must not count as the script's second.
		s.set("topic", "partitions", "1")
	}
	return scripts
}

func (s *script) take(verb string, words []string) {
	fields := map[string]any{}
	var bare []string
	for _, word := range words {
		name, value, isField := strings.Cut(strings.Replace(word, "@", "offset=", 1), "=")
		if number, err := strconv.Atoi(value); isField && err == nil {
			fields[name] = number
		} else if isField {
			fields[name] = value
		} else {
			bare = append(bare, word)
		}
	}
	if s.takeRemoval(verb, bare, fields) || s.takeShare(verb, bare, fields) {
		s.header.Version = 3
		return
	}
	switch verb {
	case "claim":
		s.header.Claim = history.Claim{Delivery: bare[0], Order: bare[1]}
		s.header.Groups[0].Deduplicates = len(bare) > 2
		s.header.Groups[0].Sink, _ = fields["sink"].(string)
		s.header.Groups[0].Output, _ = fields["output"].(string)
		if kind, given := fields["forbid"].(string); given {
			s.header.Claim.Forbid = []string{kind}
		}
		s.header.Claim.MaxUnavailable, _ = strconv.ParseFloat(fmt.Sprint(fields["max-unavailable"]), 64)
		s.header.Claim.MaxLatency, _ = strconv.ParseFloat(fmt.Sprint(fields["max-latency"]), 64)
		if replicas, given := fields["min-isr"]; given {
			s.set("topic", "min.insync.replicas", fmt.Sprint(replicas))
		}
		if kind, given := fields["fault"].(string); given {
			s.header.Faults = []history.Fault{{Kind: kind}}
		}
	case "entry":
		s.entry(bare, fields)
	case "want":
		s.want = strings.Join(words, " ")
	case "cause", "reason", "incident":
		s.notes[verb] = strings.Join(words, " ")
	case "cut":
		s.cut = true
	case "effect":
		s.header.Version = max(s.header.Version, 2)
		fields["id"], _ = strconv.Atoi(bare[0])
		s.event("process", fields)
		last := s.lines[len(s.lines)-1]
		delete(last, "topic")
		delete(last, "partition")
	case "wire-assign":
		s.header.Version = 3
		s.event(verb, fields)
	case "wait":
		seconds, _ := strconv.ParseFloat(bare[0], 64)
		s.now += int64(seconds * 1e9)
	case "log":
		if fields["topic"] == "retry" {
			s.header.Groups[0].Topics = []string{"t", "retry"}
		}
		s.log(cmp.Or[any](fields["topic"], "t"), strings.Split(strings.Join(bare, " "), "/"))
	default:
		if len(bare) > 0 {
			fields["id"], _ = strconv.Atoi(bare[0])
		}
		types := map[string][]string{"write": {"send", "sent"}, "consume": {"poll", "process"}}[verb]
		if types == nil {
			types = []string{verb}
		}
		for _, name := range types {
			s.event(name, fields)
		}
	}
}

func (s *script) entry(bare []string, fields map[string]any) {
	text := func(name string) string {
		value, _ := fields[name].(string)
		return value
	}
	if s.header.Version < 3 {
		s.header.Groups = nil
	}
	s.header.Version = 3
	s.header.Groups = append(s.header.Groups, history.Group{
		Name: bare[0], Topics: []string{"t"}, Output: text("output"),
		Effect: &history.Effect{
			Stage: text("stage"), Input: cmp.Or(text("input"), "t"), Source: "source " + bare[0],
			When: text("when"), Check: text("check"), State: text("state"), Instead: len(bare) > 1,
		},
	})
}

func (s *script) log(topic any, partitions []string) {
	for _, step := range []string{"drained", "log-end", "read", "read-end"} {
		for partition, ids := range partitions {
			fields := map[string]any{"topic": topic, "partition": partition, "offset": len(strings.Fields(ids))}
			if step == "drained" && s.header.Version == 3 {
				for _, g := range s.header.Groups {
					fields["group"] = g.Name
					s.event(step, fields)
				}
				continue
			}
			if step != "read" {
				s.event(step, fields)
				continue
			}
			for offset, word := range strings.Fields(ids) {
				if id, err := strconv.Atoi(word); err == nil {
					fields["id"] = id
					fields["offset"] = offset
					s.event(step, fields)
				}
			}
		}
	}
}

func (s *script) event(name string, fields map[string]any) {
	s.now += 1e6
	e := map[string]any{
		"type": name, "time": s.now, "began": s.now - 1e5,
		"topic": "t", "partition": 0, "key": "a", "client": "c", "group": "g", "outcome": "ok",
	}
	if name == "send" {
		e["client"] = "p"
	}
	maps.Copy(e, fields)
	s.lines = append(s.lines, e)
}

// outcome judges the script with some checks, and says what came of it as its want line does.
func (s *script) outcome(t *testing.T, checks []checkSpec) (string, *Result) {
	t.Helper()
	var text bytes.Buffer
	out := json.NewEncoder(&text)
	_ = out.Encode(s.header)
	for _, line := range s.lines {
		_ = out.Encode(line)
	}
	if !s.cut {
		text.WriteString(`{"type":"phase","text":"end"}`)
	}
	result := judgeBytes(t, text.Bytes(), Options{}, checks)
	words := []string{result.Verdict}
	for _, a := range result.Anomalies {
		words = append(words, fmt.Sprintf("%s%s=%d", map[bool]string{true: "~"}[a.Allowed], a.Kind, a.Count))
	}
	return strings.Join(words, " "), result
}

func judgeBytes(t testing.TB, data []byte, opts Options, checks []checkSpec) *Result {
	t.Helper()
	result, err := tryBytes(data, opts, checks)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func tryBytes(data []byte, opts Options, checks []checkSpec) (*Result, error) {
	r, err := history.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return judge(r, opts, checks)
}

func (s *script) run(t *testing.T) {
	got, result := s.outcome(t, allChecks())
	if got != s.want {
		t.Errorf("got  %s\nwant %s\nreasons: %q", got, s.want, result.Reasons)
	}
	if result.Verdict == Inconclusive && len(result.Reasons) == 0 {
		t.Error("it is inconclusive, and gives no reason")
	}
	s.checkNotes(t, result)
	for _, a := range result.Anomalies {
		for _, e := range a.Examples {
			_, drawn := result.Pages[e.Page]
			if e.Summary == "" || len(e.Events) == 0 || a.Kind == "not-linearizable" && !drawn {
				t.Errorf("an example of %s lacks its evidence: %+v", a.Kind, e)
			}
		}
	}
}

func (s *script) checkNotes(t *testing.T, result *Result) {
	if got := strings.Join(causesOf(result), " "); got != s.notes["cause"] {
		t.Errorf("got the causes %q, want %q", got, s.notes["cause"])
	}
	if said := fmt.Sprint(result.Reasons, result.Unchecked); !strings.Contains(said, s.notes["reason"]) {
		t.Errorf("got the reasons %s, want %q", said, s.notes["reason"])
	}
	var incidents []string
	for _, i := range result.Incidents {
		incidents = append(incidents, i.Kind)
	}
	if want, given := s.notes["incident"]; given && cmp.Or(strings.Join(incidents, " "), "none") != want {
		t.Errorf("got the incidents %q, want %s", incidents, want)
	}
}

// causesOf returns the codes of the examples' causes, each once.
func causesOf(result *Result) (codes []string) {
	for _, a := range result.Anomalies {
		for _, e := range a.Examples {
			if e.Cause != nil && !slices.Contains(codes, string(e.Cause.Code)) {
				codes = append(codes, string(e.Cause.Code))
			}
		}
	}
	return codes
}

// onPurpose are the ways in which Kafka or an operator takes a record away, or hands it out again.
var onPurpose = strings.Fields(`retention retention-lag clock-jump compaction compaction-lag tombstones
	trim-log recreate-topic delete-offsets share-redelivery share-archive`)

func TestAnomalies(t *testing.T) {
	for _, kind := range slices.Concat(Kinds(), onPurpose) {
		scripts := readAnomalyScripts(t, kind)
		for _, role := range []string{"violation:", "near miss:", "unknown outcome:"} {
			if !slices.ContainsFunc(scripts, func(s *script) bool { return strings.HasPrefix(s.name, role) }) {
				t.Errorf("%s has no history for the %s", kind, role)
			}
		}
		for _, s := range scripts {
			t.Run(kind+"/"+s.name, s.run)
		}
	}
}

func TestAnApplicationsOutputs(t *testing.T) {
	for _, s := range readAnomalyScripts(t, "outputs") {
		t.Run(s.name, s.run)
	}
}

func TestEffectsOutsideALog(t *testing.T) {
	for _, s := range readScripts(t, "testdata/effects.txt") {
		t.Run(s.name, s.run)
	}
}

func TestTheResultSaysWhatEffectsOutsideALogLeaveUnchecked(t *testing.T) {
	for order, want := range map[string][]string{"none": {"progress"}, "key": {"key-order", "progress"}} {
		s := newScript(order)
		s.do("claim at-least-once %s; write 1 @0; write 2 @1; effect 2; effect 1; log 1 2", order)
		_, result := s.outcome(t, allChecks())
		if result.Verdict != Pass || !slices.EqualFunc(result.Unchecked, want, strings.HasPrefix) {
			t.Errorf("order %s: %s, with %q unchecked", order, result.Verdict, result.Unchecked)
		}
	}
}

func TestAPassNeedsEvidence(t *testing.T) {
	for _, s := range readScripts(t, "testdata/evidence.txt") {
		t.Run(s.name, s.run)
	}
}

func TestAContradictionIsBadInput(t *testing.T) {
	const send = `{"type":"send","client":"p","topic":"t","id":1,"txn":1}` + "\n"
	for want, lines := range map[string]string{
		"id of its own":    send + send,
		"no earlier event": `{"type":"sent","id":1,"outcome":"ok"}`,
		"two clients send": send + `{"type":"send","client":"q","topic":"t","id":2,"txn":1}`,
		"only asked to abort": `{"type":"txn-abort","client":"p","txn":1}` + "\n" +
			`{"type":"txn-end","client":"p","txn":1,"outcome":"ok"}`,
	} {
		const header = `{"version":1,"claim":{"delivery":"at-least-once","order":"key"}}` + "\n"
		_, err := tryBytes([]byte(header+lines), Options{}, allChecks())
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestRemovingAnyCheckFailsAScript(t *testing.T) {
	var scripts []*script
	for _, kind := range Kinds() {
		scripts = append(scripts, readAnomalyScripts(t, kind)...)
	}
	for i, removed := range allChecks() {
		rest := slices.Delete(allChecks(), i, i+1)
		if !slices.ContainsFunc(scripts, func(s *script) bool {
			got, _ := s.outcome(t, rest)
			return strings.HasPrefix(s.want, Violation) && !strings.HasPrefix(got, Violation)
		}) {
			t.Errorf("no violation goes unnoticed without the check %s", removed.name)
		}
	}
}
