package checker

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
)

var histories = flag.Int("histories", 1000, "how many random histories to compare with the reference checker")

// plantable are the kinds that model.plant knows.
var plantable = strings.Fields(`lost-write duplicate-write phantom offset-conflict write-reorder key-reorder 
	poll-rewind poll-skip
	lost-delivery redelivery wrong-state dual-owner aborted-read torn-transaction uncommitted-read`)

// agree fails unless both checkers count the same.
func agree(t *testing.T, seed int, m *model) *Result {
	t.Helper()
	checks := slices.DeleteFunc(allChecks(), func(c checkSpec) bool { return c.name == "porcupine" })
	result := judgeBytes(t, encode(m.header, m.events), Options{}, checks)
	got := map[string]int64{}
	for _, a := range result.Anomalies {
		got[a.Kind] += a.Count
	}
	if want := referenceCounts(m.header, m.events); !maps.Equal(got, want) {
		t.Errorf("seed %d:\nchecker   %v\nreference %v", seed, got, want)
	}
	return result
}

// A third of the histories are correct, a third have a planted bug, and a third are scrambled.
func TestRandomHistories(t *testing.T) {
	planted := map[string]int{}
	refused := 0
	for seed := range *histories {
		switch m := newModel(uint64(seed)); seed % 3 {
		case 0:
			agree(t, seed, m)
			strict := Options{Forbid: []string{"not-linearizable"}}
			result := judgeBytes(t, encode(m.header, m.events), strict, allChecks())
			if result.Verdict != Pass {
				t.Fatalf("seed %d: a correct history is %s: %q %+v",
					seed, result.Verdict, result.Reasons, result.Anomalies)
			}
		case 1:
			kind := plantable[seed/3%len(plantable)]
			if !m.plant(kind) {
				agree(t, seed, m)
				continue
			}
			planted[kind]++
			if !slices.ContainsFunc(agree(t, seed, m).Anomalies, func(a Anomaly) bool { return a.Kind == kind }) {
				t.Fatalf("seed %d: a planted %s was not found", seed, kind)
			}
		default:
			for range 1 + m.IntN(4) {
				m.scramble()
			}
			if _, err := tryBytes(encode(m.header, m.events), Options{}, nil); err == nil {
				agree(t, seed, m)
			} else {
				refused++
			}
		}
	}
	t.Logf("%d scrambled histories were refused as bad input", refused)
	if refused > *histories/20 {
		t.Error("that is too many for the comparison to mean much")
	}
	if len(planted) < len(plantable) {
		t.Errorf("only these were ever planted: %v", planted)
	}
}

func TestACorrectHistoryCutAnywhereIsInconclusive(t *testing.T) {
	for seed := range max(*histories/100, 1) {
		m := newModel(uint64(seed))
		for end := range m.events {
			result := judgeBytes(t, encode(m.header, m.events[:end]), Options{}, allChecks())
			if result.Verdict != Inconclusive {
				t.Fatalf("seed %d, cut at event %d: %s %+v", seed, end, result.Verdict, result.Anomalies)
			}
		}
	}
}

func TestTheResultIsTheSameOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for seed := range 100 {
		m := newModel(uint64(seed))
		for range 10 {
			m.scramble()
		}
		var results [2][]byte
		for i, cores := range []int{1, 8} {
			runtime.GOMAXPROCS(cores)
			result, err := tryBytes(encode(m.header, m.events), Options{}, allChecks())
			results[i], _ = json.Marshal([]any{result, fmt.Sprint(err)})
		}
		if !bytes.Equal(results[0], results[1]) {
			t.Fatalf("seed %d:\n%s\n%s", seed, results[0], results[1])
		}
	}
}

// The expectations are Jepsen's own findings, in Ordeal's names.
func TestJepsenHistories(t *testing.T) {
	table, err := os.ReadFile("testdata/jepsen/expected.tsv")
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		columns := strings.Split(row, "\t")
		t.Run(columns[0], func(t *testing.T) {
			data, err := os.ReadFile("testdata/jepsen/" + columns[0] + ".gz")
			if err != nil {
				t.Fatal(err)
			}
			result := judgeBytes(t, data, Options{}, allChecks())
			cause := columns[1]
			found := columns[1] == "-"
			for _, a := range result.Anomalies {
				found = found || a.Kind == cause
				sideEffect := strings.Contains(columns[2], a.Kind) || a.Kind == "not-linearizable" && cause != "-"
				if a.Kind != cause && !sideEffect {
					t.Errorf("it reports %s: %s", a.Kind, a.Examples[0].Summary)
				}
			}
			want := map[string]string{"-": Pass, "unseen": Inconclusive}[cause]
			if want == "" {
				want = Violation
			}
			if !found || result.Verdict != want {
				t.Errorf("%s with %+v, want %s with %s", result.Verdict, result.Anomalies, want, cause)
			}
		})
	}
}

// FuzzJudge gives the checker events that make no sense together. Three bytes make each change.
func FuzzJudge(f *testing.F) {
	for seed := range uint64(24) {
		f.Add(seed, []byte("some changes to a history"))
	}
	f.Fuzz(func(t *testing.T, seed uint64, changes []byte) {
		m := newModelWith(seed, features{expires: seed&4 != 0, compacts: seed&8 != 0, shares: seed&24 == 16})
		for change := range slices.Chunk(changes[:len(changes)/3*3], 3) {
			distort(&m.events[int(change[0])%len(m.events)], change[1], int8(change[2]))
		}
		if seed%4 == 0 {
			m.header.Origin = "jepsen"
		}
		if result, err := tryBytes(encode(m.header, m.events), Options{Thorough: true}, allChecks()); err == nil {
			if _, err := json.Marshal(result); err != nil {
				t.Fatal(err)
			}
		}
	})
}
