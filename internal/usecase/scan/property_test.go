package scan

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/checker/topiccheck"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/history/dump/dumptest"
	"github.com/ordeal-harness/ordeal/internal/util/partitioners"
)

var topics = flag.Int("topics", 64, "how many random topics each property is tried on")

// event is a record of a model topic. One with no key is an offset that a reader does not see.
type event struct {
	key       string
	seq, time int
}

func (e event) id() string { return fmt.Sprint(e.key, "-", e.seq) }

// model is a topic, with a slice for each partition whose indexes are offsets.
type model struct {
	*rand.Rand
	partitions [][]event
}

// newModel returns what a reader sees of a correct producer's topic. If it grows, keys move halfway.
func newModel(seed int, grows bool) *model {
	m := &model{Rand: rand.New(rand.NewPCG(uint64(seed), 7))}
	count := 1 + m.IntN(6)
	m.partitions = make([][]event, 2*count)
	hash := partitioners.Hasher(partitioners.Names()[m.IntN(3)])
	transactions, compacted, windowed := seed&1 != 0, seed&2 != 0, seed&4 != 0
	seqs := make([]int, 10+m.IntN(30))
	for i := range seqs {
		seqs[i] = m.IntN(1000)
	}
	const events = 900
	for now := range events {
		if grows && now == events/2 {
			count *= 2
		}
		k := m.IntN(len(seqs))
		seqs[k]++
		key := fmt.Sprint("key", k)
		p := &m.partitions[hash([]byte(key), count)]
		*p = append(*p, event{key, seqs[k], now})
		if transactions && m.IntN(3) == 0 { // a marker, or aborted records and theirs
			*p = append(*p, make([]event, 1+m.IntN(4))...)
		}
	}
	for _, p := range m.partitions {
		if compacted {
			compact(p[:m.IntN(len(p)/3+1)])
		}
		if windowed {
			clear(p[:m.IntN(len(p)/4+1)])
			clear(p[len(p)-m.IntN(len(p)/4+1):])
		}
	}
	return m
}

// compact keeps the last record of each key.
func compact(head []event) {
	later := map[string]bool{}
	for i, e := range slices.Backward(head) {
		if later[e.key] {
			head[i] = event{}
		}
		later[e.key] = true
	}
}

// plant damages the third record or a later one of some keys, and never the last, once for each key. It returns each
// anomaly as the scan must name it: a gap by the id that it would have had.
func (m *model) plant(gap, repeat, inversion string) (planted []string) {
	for _, k := range m.Perm(10)[:1+m.IntN(3)] {
		for i, p := range m.partitions {
			var own []int
			for offset, e := range p {
				if e.key == fmt.Sprint("key", k) {
					own = append(own, offset)
				}
			}
			if len(own) < 6 {
				continue
			}
			n := 2 + m.IntN(len(own)-4)
			victim := p[own[n]]
			kind := []string{gap, repeat, inversion}[m.IntN(3)]
			switch {
			case kind == repeat:
				p = slices.Insert(p, own[n+m.IntN(len(own)-n)]+1, victim)
			case kind == inversion:
				p = slices.Insert(p, own[n+1+m.IntN(len(own)-n-1)]+1, victim)
				p = slices.Delete(p, own[n], own[n]+1)
			case m.IntN(2) == 0: // aborted, and never sent again
				p[own[n]] = event{}
			default:
				p = slices.Delete(p, own[n], own[n]+1)
			}
			m.partitions[i] = p
			planted = append(planted, kind+" "+victim.id())
		}
	}
	slices.Sort(planted)
	return planted
}

// dump interleaves the partitions at random, in either tool's format.
func (m *model) dump() (text []byte) {
	appendLine := dumptest.AppendKcat
	if m.IntN(2) == 0 {
		appendLine = dumptest.AppendConsole
	}
	next := make([]int, len(m.partitions))
	for left := len(slices.Concat(m.partitions...)); left > 0; {
		p := m.IntN(len(next))
		if next[p] == len(m.partitions[p]) {
			continue
		}
		if e := m.partitions[p][next[p]]; e.key != "" {
			text = appendLine(text, &kgo.Record{
				Topic: "orders", Partition: int32(p), Offset: int64(next[p]), Timestamp: time.UnixMilli(int64(e.time)),
				Key: []byte(e.key), Value: fmt.Appendf(nil, `{"id":%q,"seq":%d}`, e.id(), e.seq),
			})
		}
		next[p]++
		left--
	}
	return text
}

func request(dump []byte) Request {
	return Request{
		Files: []string{"-"}, Stdin: bytes.NewReader(dump), Fields: Fields{IDPath: "$.id", SeqPath: "$.seq"},
		Options: topiccheck.Options{Claim: history.Claim{Delivery: history.ExactlyOnce}, Examples: 20},
		Status:  func(string) {},
	}
}

func mustRun(t *testing.T, r Request) *topiccheck.Result {
	t.Helper()
	result, err := Run(t.Context(), r)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// expectFindings also requires that nothing is suggested or excused.
func expectFindings(t *testing.T, seed int, r *topiccheck.Result, planted []string) {
	t.Helper()
	var found []string
	var count int64
	for _, a := range r.Anomalies {
		count += a.Count
		for _, e := range a.Examples {
			id := e.Records[0].ID
			if e.Missing != nil {
				id = fmt.Sprint(e.Records[0].Key, "-", e.Missing.From)
			}
			found = append(found, a.Kind+" "+id)
		}
	}
	slices.Sort(found)
	verdict := checker.Pass
	if planted != nil {
		verdict = checker.Violation
	}
	if !slices.Equal(found, planted) || int(count) != len(planted) || r.Verdict != verdict ||
		len(r.Suggested)+len(r.Excused) > 0 {
		t.Errorf("seed %d: %s with %v, want %v\n%v %v %v",
			seed, r.Verdict, found, planted, r.Reasons, r.Suggested, r.Excused)
	}
}

func TestPlantedAnomaliesAreFoundAndCleanTwinsPass(t *testing.T) {
	total := 0
	for seed := range *topics {
		m := newModel(seed, false)
		expectFindings(t, seed, mustRun(t, request(m.dump())), nil)
		planted := m.plant(topiccheck.SequenceGap, topiccheck.DuplicateWrite, topiccheck.WriteReorder)
		expectFindings(t, seed, mustRun(t, request(m.dump())), planted)
		total += len(planted)
	}
	t.Logf("%d anomalies were planted in %d topics", total, *topics)
	if total < *topics {
		t.Errorf("only %d anomalies were planted", total)
	}
}

func TestPlantedAnomaliesOfAnOutputAreFound(t *testing.T) {
	path := filepath.Join(t.TempDir(), "output")
	for seed := range *topics {
		m := newModel(seed, false)
		input := m.dump()
		against := func() *topiccheck.Result {
			if err := os.WriteFile(path, m.dump(), 0o666); err != nil {
				t.Fatal(err)
			}
			r := request(input)
			r.Against = path
			return mustRun(t, r)
		}
		expectFindings(t, seed, against(), nil)
		planted := m.plant(topiccheck.LostDelivery, topiccheck.Redelivery, topiccheck.KeyReorder)
		expectFindings(t, seed, against(), planted)
	}
}

// Windows and compaction do take numbers from the middle of a key that has moved.
func TestAKeyThatMovedHasNoProvenGap(t *testing.T) {
	for seed := range *topics {
		r := request(newModel(seed, true).dump())
		r.Claim.Allow = []string{topiccheck.KeySplit}
		result := mustRun(t, r)
		isWhole := seed&6 == 0
		if result.Verdict == checker.Violation || isWhole && result.Verdict != checker.Pass {
			t.Errorf("seed %d: %s: %v %v",
				seed, result.Verdict, result.Reasons, result.Anomalies[0].Examples[0].Summary)
		}
	}
}
