package reports

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/history"
)

func TestAPassSaysWhatWasTestedAndWhatWasNot(t *testing.T) {
	h := steady("t", 3)
	h.at(1.4, "poll", "client", "c1", "id", 1, "partition", 0, "offset", 0)
	h.fire("melt", "leader", 1, 1.2)
	h.Faults = append(h.Faults, history.Fault{Kind: "flood", LeftOut: "there is no water"})
	h.FaultKinds = map[string]history.FaultKind{"melt": {Traits: []history.Trait{history.CrashesClients}}}
	h.finish(4)
	r := h.judge(t, checker.Pass)
	page := storedPage(t, r, "")
	has(t, answerOf(t, page), "held for 6 acknowledged records, through 1 fault firing.",
		"melt on leader landed and met 3 records", "a change of leader; 1 planned fault that met no record",
		"your own client library", "The claim allows: duplicate-write", "9 March 2026, 14:05 UTC", "Seed 42")
	has(t, part(t, page, "<h2>Faults", "<h2"), "3 records 0.25 s after the repair")
	has(t, part(t, page, "<h2>Checks", "<h2"), "key-order (key-reorder) 6 none", "(redelivery) 6 none (allowed)")
	has(t, part(t, page, "<h2>Risks", "<h2"), "None is known")
	gaps := part(t, page, `id="untested"`, "<h2")
	has(t, gaps, "It allows redelivery, where one group", "flood left out: there is no water", "a lost disk")
	lacks(t, gaps, "lost-write", "a client's crash", "no replication")
	if got := lastCommand(page); got != "ordeal hunt scenario.yaml --cluster toy --for 10m" {
		t.Error(got)
	}

	r.Timeline.Changes = append(r.Timeline.Changes, checker.Change{Topic: "t", Leader: 2, Time: 1.1})
	r.Unchecked = []string{"key-order: the effects of g are in no log"}
	answer := answerOf(t, pageOf(t, r))
	lacks(t, answer, "a change of leader")
	has(t, answer, r.Unchecked[0])
	r.Cluster.Replicates = false
	has(t, storedPage(t, r, ""), "real brokers and their failover", "ordeal replay . --cluster docker")
}

func TestAnInconclusiveRunSaysWhyAndWhatToDo(t *testing.T) {
	const changed, replay = "ordeal run changed.yaml --cluster toy --seed 42", "ordeal replay ."
	late := func(h *recording) { h.fire("melt", "", 3, 3.5) }
	for name, c := range map[string]struct {
		spoil                    func(*recording)
		plan, why, next, command string
	}{
		"a fault that came late": {late, "", "no record of the workload met the fault melt", "Time or aim", changed},
		"a plan with doubts":     {late, `, "doubts": ["x"]`, "met the fault melt", "Time or aim", replay},
		"programs of the user's": {late, `, "directory": "/a b"`, "met the fault melt", "Time or aim",
			`(cd '/a b' && ordeal run "$OLDPWD"/changed.yaml --cluster toy --seed 42)`},
		"a risk": {func(h *recording) { h.Settings = map[string]map[string]string{"producer": {"acks": "1"}} },
			"", "leave lost-write", "Change the settings", changed},
		"a node that died": {func(h *recording) {
			late(h)
			h.at(3.6, "problem", "key", history.ProblemNodeDied, "text", "broker 2 died"+strings.Repeat("\nlog", 99))
		}, "", "Why: broker 2 died log log … Next", "Find in the node's log", replay},
	} {
		t.Run(name, func(t *testing.T) {
			h := steady("t", 2)
			c.spoil(h)
			h.finish(4)
			r := h.judge(t, checker.Inconclusive)
			page := storedPage(t, r, c.plan)
			has(t, answerOf(t, page), c.why, "Next: "+c.next)
			has(t, verdictOf(t, r), "next      "+c.next)
			if got := lastCommand(page); got != c.command {
				t.Errorf("the page ends with %s, want %s", got, c.command)
			}
		})
	}
}

func TestAnInterruptedRunBlamesNobody(t *testing.T) {
	h := steady("t", 2)
	h.write(3, 0)
	h.at(3.5, "problem", "key", history.ProblemInterrupted, "text", "the run was interrupted")
	r := h.judge(t, checker.Inconclusive)
	page := storedPage(t, r, "")
	has(t, answerOf(t, page), "The run was interrupted after 3.5s.", "Let the run go to its end.")
	_, body, _ := strings.Cut(page, "<body>")
	has(t, body, "unseen", "no proof that the claim broke")
	lacks(t, body, "✗", "forbidden by the claim", `bad"`, `"broke"`)
	var terminal strings.Builder
	must(t, WriteVerdict(&terminal, r, "", true))
	has(t, terminal.String(), "unseen ×")
	lacks(t, terminal.String(), "31m")

	h.write(2.6, 1)(3.2, "c1")
	h.write(2.7, 1)(3.1, "c1")
	answer := answerOf(t, pageOf(t, h.judge(t, checker.Violation)))
	has(t, answer, "shows 1 case of key-reorder. The run was interrupted")
	lacks(t, answer, "unseen")
}

func TestAStoryKeepsTheFaultThatMatteredAndCountsTheRest(t *testing.T) {
	h := steady("t", 1)
	h.write(3, 0)(30, "c1")
	h.write(3.1, 0)(20, "c1")
	for i := range 10 {
		h.fire("early", fmt.Sprint(i), float64(4+i), float64(4+i)+0.5)
	}
	h.fire("culprit", "c1", 19.5, 21)
	h.fire("later", "c1", 25, 26)
	h.finish(31)
	r := h.judge(t, checker.Violation)
	page := pageOf(t, r)
	has(t, storyOf(t, page), "culprit, until 21.000 s: c1", "Left out of this span: 6 other fault firings.")
	has(t, page, "Faults active at 20.00 s: culprit at 19.50 s: c1.")
	has(t, Diagnose(r).Cause, "culprit at 19.50 s: c1 was active then")
}

func TestARetriedRecordKeepsItsNumberAndNamesItsTopics(t *testing.T) {
	h := steady("orders", 1)
	h.Groups[0].Topics = append(h.Groups[0].Topics, "orders.retry")
	h.Settings = map[string]map[string]string{"consumer": {"on-failure": "retry-topic"}}
	h.write(3, 0)
	h.write(3.1, 0)(3.5, "c1")
	copied := []any{"client", "c1", "id", 99, "topic", "orders.retry", "partition", 0, "offset", 0}
	h.at(3.2, "send", append(copied, "source", 3, "key", "k0")...)
	h.at(3.3, "sent", copied...)
	h.at(4, "process", copied...)
	h.finish(5)
	page := pageOf(t, h.judge(t, checker.Violation))
	has(t, answerOf(t, page), "Record 3 failed and went to the retry topic orders.retry", "(1 of them by consumers)")
	inOrder(t, storyOf(t, page), "p sends record 3", "c1 passes record 3 on to orders.retry, as record 99",
		"processes record 4", "processes record 3 (as record 99), from offset 0 of partition 0 of orders.retry")
	has(t, part(t, page, `<figure class="diagram">`, "</figure>"), "record 3 p sent at 3.000 s",
		"record 3 orders.retry partition 0, offset 0 passed on as record 99", "two partitions have no order")
}

func TestAServicesRecordHasItsInputEffectsAndCommitsOnOneTimeLine(t *testing.T) {
	h := newRecording("in", 2)
	h.Claim.Delivery = history.ExactlyOnce
	h.Groups[0].Output = "out"
	h.Groups[0].Effect = &history.Effect{Group: "g", Input: "in", Kind: "topic", Source: "topic out"}
	h.write(1, 1)
	for i, process := range []string{"A", "B"} {
		now := 2 + 3*float64(i)
		at := []any{"client", process, "topic", "out", "partition", 0, "offset", 7 + i}
		h.at(now+0.1, "wire-produce", append(at, "began", int64(now*1e9), "value", 1, "seq", -1)...)
		h.at(now+0.2, "process", append(at, "id", 1)...)
	}
	commit := []any{"partition", 1, "offset", 1}
	h.at(3.1, "wire-commit", append(commit, "client", "A", "began", int64(3e9), "outcome", "fail", "text", "GONE")...)
	h.at(4, "crash", "client", "A")
	h.at(6.1, "wire-commit", append(commit, "client", "B", "began", int64(6e9))...)
	h.at(7.1, "wire-commit", append(commit, "client", "B", "began", int64(7e9))...)
	h.finish(8)
	page := storedPage(t, h.judge(t, checker.Violation), "")
	story := storyOf(t, page)
	inOrder(t, story, "1.000 s Send", "1.010 s Input: record 1 is at offset 0 of partition 1 of in",
		"2.000 s Effect: A writes an effect of record 1 to topic out, at offset 7 of partition 0",
		"3.000 s Commit: A sends a commit of offset 1 of partition 1, which fails (GONE)", "4.000 s Process: A crashes",
		"5.000 s Effect: B writes", "6.000 s Commit: B commits offset 1 of partition 1")
	lacks(t, story, "7.000 s")
	// The log has the record once. It is the output that has it twice.
	inOrder(t, part(t, page, `<figure class="diagram">`, "</figure>"),
		"partition 1, offset 0", "✗ record 1", "partition 0, offset 7", "✗ record 1", "partition 0, offset 8")
	has(t, page, "ordeal explain . --record 1")
}

func TestAViolationInPartition47Of50IsInTheFirstPlot(t *testing.T) {
	h := steady("t", 50)
	h.write(3, 47)(3.5, "c1")
	h.write(3.1, 47)(3.4, "c1")
	h.finish(4)
	page := pageOf(t, h.judge(t, checker.Violation))
	has(t, part(t, page, `<figure class="plot">`, "</svg>"), "partition 47", "record 101", "record 102")
	for _, title := range []string{"Leaders and in-sync replicas", "Partition owners"} {
		has(t, part(t, page, "<h3>"+title, "</figure>"), "* p47", "Of 50 rows", "the other 39")
	}
	has(t, part(t, page, "<h3>Lag by partition", "</figure>"), "* partition 47", "the highest of 45 more")
	inOrder(t, part(t, page, "<h3>Records by partition", "</table>"), "partition 47 4", "35 more", "70")
}

// crowded is a violation in 20 minutes of 200 partitions and 200 faults, with long names and restless owners.
func crowded() *recording {
	h := steady(strings.Repeat("a-long-topic-name.", 13), 200)
	name := func(n int) string { return fmt.Sprint(strings.Repeat("a-long-consumer-name-", 5), " ", n) }
	for i := range 200 {
		now := 5 + 5.9*float64(i)
		h.fire(fmt.Sprint("fault-", i%25), name(i), now, now+2)
		for p := i % 4; p < 200; p += 4 {
			h.at(now+1, "leader", "partition", p, "value", 1+i%3, "text", []string{"1,2", "1,2,3"}[i/4%2])
			h.at(now+3, "assign", "partition", p, "client", name(i), "value", i+2)
		}
		for p := i % 20; p < 200; p += 20 {
			h.write(now, p)(now+3+float64(i*p%17), name(i))
		}
	}
	h.write(1140, 147)(1190, name(1))
	h.write(1140.1, 147)(1180, name(1))
	h.finish(1200)
	return h
}

// A page has nothing for each record, so a million of them make it no larger than this.
func TestACrowdedRunHasASmallPage(t *testing.T) {
	page := pageOf(t, crowded().judge(t, checker.Violation))
	has(t, part(t, page, `<figure class="plot">`, "</svg>"), "partition 147")
	has(t, page, "Of 200 rows", "16 other kinds of fault", "result.json lists 180 more faults")
	if len(page) > 500_000 {
		t.Errorf("the page has %d bytes", len(page))
	}
}

func TestAnImportedExampleKeepsItsToolsWords(t *testing.T) {
	const send = `{:index %d, :time %[1]d000000, :type :%s, :process 1, :f :send, :value [[:send 4 %s]]}` + "\n"
	edn := fmt.Sprintf(send, 1, "invoke", "13") + fmt.Sprintf(send, 2, "ok", "[1 13]") +
		fmt.Sprintf(send, 3, "invoke", "14") + fmt.Sprintf(send, 4, "ok", "[0 14]") +
		`{:index 5, :time 5000000, :type :invoke, :process 2, :f :poll, :value [[:poll]]}` + "\n" +
		`{:index 6, :time 6000000, :type :ok, :process 2, :f :poll, :value [[:poll {4 [[0 14] [1 13]]}]]}` + "\n"
	reader, err := history.NewReader(strings.NewReader(edn))
	must(t, err)
	defer reader.Close()
	r, err := checker.Judge(reader, checker.Options{})
	must(t, err)
	example := part(t, pageOf(t, r), "<h2>What happened", "<h2")
	has(t, example, "sent value 13 of key 4 before", "polls value 13, from offset 1 of key 4", "This is key 4.")
	lacks(t, example, "record 1", "partition 0")
}

func TestAPassSaysThatItHadTheFixAndAbortedOnPurpose(t *testing.T) {
	r := passing()
	r.Rerun = []string{"--fixed"}
	r.Counts.Failed, r.Counts.Aborted = 41, 40
	var page strings.Builder
	must(t, writeRunPage(&page, r, nil, nil, nil))
	for _, want := range []string{", with its fix", "1 failed, 40 in aborted transactions"} {
		if !strings.Contains(page.String(), want) {
			t.Errorf("the page lacks %q", want)
		}
	}
}
