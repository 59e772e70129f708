package checker

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/history"
)

func judgeFiles(t *testing.T, opts Options, paths ...string) *Result {
	t.Helper()
	r, err := history.Open(paths...)
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	result, err := Judge(r, opts)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// summarize returns the verdict, the forbidden anomalies, the risks and the reasons as one text.
func summarize(r *Result) string {
	words := []string{r.Verdict}
	for _, a := range r.Anomalies {
		if !a.Allowed {
			words = append(words, fmt.Sprintf("%s=%d", a.Kind, a.Count))
		}
	}
	for _, risk := range r.Risks {
		words = append(words, "risk:"+risk.Anomaly)
	}
	return strings.Join(slices.Concat(words, r.Reasons), " ")
}

func TestSmallHistoriesGetTheirVerdicts(t *testing.T) {
	for files, want := range map[string]string{
		"passing.jsonl":                  "pass",
		"fault-after-the-load.jsonl":     "inconclusive no record of the workload met the fault kill",
		"nearly-all-sends-refused.jsonl": "inconclusive most sends were refused",
		"no-key-has-two-records.jsonl":   "inconclusive key order had no pair to compare",
		"most-of-a-mix-missed.jsonl": "inconclusive most of the mix never landed on a record: " +
			"2 of 3 firings missed, and all of crash-consumer, kill",
		"ten-minutes-stalled.jsonl":  "violation stall=9",
		"polls-only.jsonl":           "inconclusive risk:key-reorder polls name the group billing",
		"key-order-unchecked.jsonl":  "inconclusive risk:key-reorder these settings",
		"read-only-by-an-abort.edn":  "violation lost-write=1",
		"skipped-after-an-abort.edn": "inconclusive unseen=1",

		"from-latest.producer.log from-latest.consumer.log": "inconclusive unseen=4",
	} {
		paths := strings.Fields(strings.ReplaceAll(" "+files, " ", " testdata/verdicts/"))
		if got := summarize(judgeFiles(t, Options{}, paths...)); !strings.HasPrefix(got, want) {
			t.Errorf("%s:\ngot  %s\nwant %s", files, got, want)
		}
	}
}

func TestAnImportCannotShowWhatNeedsProcessing(t *testing.T) {
	for _, c := range []struct {
		opts Options
		want string
	}{
		{Options{Order: history.KeyOrder}, Pass},
		{Options{Delivery: history.ExactlyOnce, Allow: []string{"redelivery"}}, Pass},
		{Options{Delivery: history.ExactlyOnce}, "inconclusive exactly-once forbids redelivery"},
		{Options{Delivery: history.AtMostOnce}, "inconclusive at-most-once forbids redelivery"},
		{Options{Order: history.TotalOrder}, "inconclusive total order is the order of processing"},
		{Options{Forbid: []string{"stall"}}, "inconclusive the claim forbids stall by name"},
	} {
		if got := summarize(judgeFiles(t, c.opts, "testdata/jepsen/clean.edn.gz")); !strings.HasPrefix(got, c.want) {
			t.Errorf("%+v: got %s, want %s", c.opts, got, c.want)
		}
	}
}

// The middle send got no answer and was aborted, so a consumer is right to pass over it.
func TestPassingOverWhatOnlyAnAbortedPollSawIsNoSkip(t *testing.T) {
	const edn = `{:type :invoke, :process 0, :f :send, :value [[:send 1 1]]}
{:type :ok, :process 0, :f :send, :value [[:send 1 [0 1]]]}
{:type :invoke, :process 3, :f :send, :value [[:send 1 2]]}
{:type :info, :process 3, :f :send, :value [[:send 1 2]]}
{:type :invoke, :process 0, :f :send, :value [[:send 1 3]]}
{:type :ok, :process 0, :f :send, :value [[:send 1 [4 3]]]}
{:type :invoke, :process 1, :f :poll, :value [[:poll]]}
{:type :fail, :process 1, :f :poll, :value [[:poll {1 [[2 2]]}]], :error {:type :abort}}
{:type :invoke, :process 2, :f :poll, :value [[:poll]]}
{:type :ok, :process 2, :f :poll, :value [[:poll {1 [[0 1] [4 3]]}]]}`
	if got := summarize(judgeBytes(t, []byte(edn), Options{}, allChecks())); got != Pass {
		t.Error(got)
	}
}

func TestAVerifiableConsumerProvesALossOnlyWhereItLooked(t *testing.T) {
	for want, consumers := range map[string][][]int{
		"pass":                   {{0, 1, 2, 3, 4}, {5, 6, 7, 8, 9}},
		"inconclusive unseen=3":  {{0, 1, 2, 3}, {7, 8, 9}},
		"violation lost-write=1": {{0, 1, 2, 3, 4, 6, 7, 8, 9}},
	} {
		paths := []string{"testdata/verdicts/from-latest.producer.log"}
		for _, offsets := range consumers {
			var text []byte
			for _, offset := range offsets {
				line, _ := json.Marshal(map[string]any{
					"name": "record_data", "value": fmt.Sprint(offset), "topic": "t", "partition": 0, "offset": offset,
				})
				text = append(append(text, line...), '\n')
			}
			paths = append(paths, t.TempDir()+"/consumer.log")
			if err := os.WriteFile(paths[len(paths)-1], text, 0o666); err != nil {
				t.Fatal(err)
			}
		}
		if got := summarize(judgeFiles(t, Options{}, paths...)); !strings.HasPrefix(got, want) {
			t.Errorf("%v: got %s, want %s", consumers, got, want)
		}
	}
}

func TestIncidentsAreInTheResult(t *testing.T) {
	const commit = "commit @2 op=7; committed op=7; "
	for lines, want := range map[string]string{
		"crash text=fenced": "client-died: c died unexpectedly: fenced",
		"crash":             "client-died: c died unexpectedly: no fault",
		"fault-start op=1 value=0 key=crash-consumer; crash; fault-end op=1": "",

		"send 3; sent 3 outcome=fail text=refused": "failed-send: p failed to send record 3 of key a: refused",

		"send 3; wait 11; sent 3 @2":                "stall: no send was acknowledged for 11.001s",
		"write 3 @2; wait 12; consume 3 @2":         "stall: g processed nothing new for 12.002s",
		"wait 30; write 3 @2; wait 9; consume 3 @2": "",

		commit + "group-offset @1; group-offset @1":                              "lost-commit: g committed offset 2",
		commit + "assign client=d; poll 2 @1 client=d":                           "",
		commit + "group-offset @1; group-offset @2":                              "",
		commit + "revoke; assign client=d; poll 2 @1 client=d":                   "lost-commit: g committed offset 2",
		commit + "revoke; assign client=d; seek client=d @1; poll 2 @1 client=d": "",
		commit + "commit @1 op=8; revoke; assign client=d; poll 2 @1 client=d":   "",
		"commit @2 op=7; revoke; assign client=d; poll 2 @1 client=d":            "",

		"fault-start op=1 value=0; fault-end op=1 outcome=fail text=stuck": "repair-failed: " +
			"the repair of a failed: stuck",
		"fault-start op=1 value=0; fault-end op=1; fault-recovered op=1": "",

		"fault-start op=1 value=0; fault-end op=1; fault-recovered op=1 text=elected": "forced-recovery: " +
			"the cluster did not recover",
	} {
		s := newScript(lines)
		s.do("write 1 @0; write 2 @1; consume 1 @0; consume 2 @1; %s", lines)
		_, result := s.outcome(t, allChecks())
		got := ""
		for _, i := range result.Incidents {
			got += i.Kind + ": " + i.Summary
		}
		if !strings.HasPrefix(got, want) || (got == "") != (want == "") || len(result.Incidents) > 1 {
			t.Errorf("%s:\ngot  %s\nwant %s", lines, got, cmp.Or(want, "none"))
		}
	}
}

func TestExposureCountsTheWorkloadsRecordsUnderWay(t *testing.T) {
	s := newScript("")
	s.header.Faults = []history.Fault{{Kind: "kill"}}
	s.do("write 1 @0; consume 1 @0; write 2 @1; send 3; write 8 @0 partition=1 key=%s1", history.HarnessKeyPrefix)
	s.do("fault-start op=1 value=0; consume 2 @1; fault-proof op=1; fault-end op=1; write 4 @3")
	s.do("fault-start op=2 value=0; write 5 @4; fault-proof op=2 outcome=fail; fault-end op=2; consume 5 @4")
	s.do("fault-start op=3 value=0; sent 3 @2; fault-proof op=3; fault-end op=3")
	s.do("consume 4 @3; consume 8 @0 partition=1")
	_, result := s.outcome(t, allChecks())
	fault := result.Faults[0]
	got := []int64{fault.Exposed, fault.Firings[0].Exposed, fault.Firings[1].Exposed, fault.Firings[2].Exposed}
	if !slices.Equal(got, []int64{3, 2, 3, 2}) {
		t.Errorf("the fault and its firings met %v", got)
	}
	if c := result.Counts; c.Sent != 5 || c.Acked != 5 || c.Polled != 4 || c.Processed != 4 {
		t.Errorf("the harness's record was counted: %+v", c)
	}
}

// Version 1 recorded no exposure, risks or drains, so those must follow from its events.
func TestRunsOfTheFirstFormatKeepTheirVerdicts(t *testing.T) {
	for name, want := range map[string]string{
		"add-partitions-drained": Pass, "commit-after": Pass, "retry-duplicate": Violation,
	} {
		result := judgeFiles(t, Options{}, "testdata/v1/"+name+".ordeal")
		if result.Verdict != want || result.Faults[0].Exposed == 0 || len(result.Incidents) > 0 {
			t.Errorf("%s: %s, with %+v and %+v", name, summarize(result), result.Faults, result.Incidents)
		}
	}
}

func TestAJepsenHistoryThatLacksItsLastPollsProvesNoLoss(t *testing.T) {
	const sends = `{:type :invoke, :process 0, :f :send, :value [[:send 1 1]]}
{:type :ok, :process 0, :f :send, :value [[:send 1 [0 1]]]}
{:type :invoke, :process 0, :f :send, :value [[:send 1 2]]}
{:type :ok, :process 0, :f :send, :value [[:send 1 [1 2]]]}
{:type :invoke, :process 0, :f :send, :value [[:send 1 3]]}
{:type :ok, :process 0, :f :send, :value [[:send 1 [2 3]]]}
{:type :invoke, :process 1, :f :poll, :value [[:poll]]}
{:type :ok, :process 1, :f :poll, :value [[:poll {1 `
	const cut = "\n{:type :invoke, :proc"
	for rest, want := range map[string]string{
		"[[2 3]]}]]}":             Violation,
		"[[2 3]]}]]}" + cut:       Inconclusive,
		"[[0 1] [2 3]]}]]}" + cut: Violation,
	} {
		if result := judgeBytes(t, []byte(sends+rest), Options{}, allChecks()); result.Verdict != want {
			t.Errorf("%q: %s, want %s", rest, summarize(result), want)
		}
	}
}

func TestAJepsenFaultCountsOnlyIfItLandedAndWasStillOn(t *testing.T) {
	const load = `{:type :invoke, :process 0, :f :send, :value [[:send 1 1]]}
{:type :ok, :process 0, :f :send, :value [[:send 1 [0 1]]]}
{:type :invoke, :process 0, :f :send, :value [[:send 1 2]]}
{:type :ok, :process 0, :f :send, :value [[:send 1 [1 2]]]}
{:type :invoke, :process 1, :f :poll, :value [[:poll]]}
{:type :ok, :process 1, :f :poll, :value [[:poll {1 [[0 1] [1 2]]}]]}`
	for operations, want := range map[string]string{
		`:kill, :value {"n1" :killed}`:            Pass,
		`:check-clock-offsets`:                    Pass, // like a history with no nemesis
		`:kill; :restart`:                         "inconclusive no record",
		`:partition; :heal`:                       "inconclusive no record",
		`:kill, :error "ssh failed"`:              "inconclusive none of",
		`:kill, :value {}`:                        "inconclusive none of",
		`:start-partition, :value [:isolated {}]`: "inconclusive none of",
	} {
		edn := ""
		for operation := range strings.SplitSeq(operations, ";") {
			edn += strings.Repeat("{:type :info, :process :nemesis, :f "+operation+"}\n", 2)
		}
		if got := summarize(judgeBytes(t, []byte(edn+load), Options{}, allChecks())); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %s, want %s", operations, got, want)
		}
	}
}

func TestAResultRepeatsOnlyTheStartOfALongText(t *testing.T) {
	s := newScript("")
	s.do("problem text=%s", strings.Repeat("<", 1<<20))
	_, result := s.outcome(t, allChecks())
	if len(result.Reasons[0]) > 20_000 || !strings.Contains(result.Reasons[0], "1048576 bytes") {
		t.Errorf("the reason has %d bytes", len(result.Reasons[0]))
	}
}
