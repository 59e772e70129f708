package shrink

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/ordeal-harness/ordeal/nemesis"
	"github.com/ordeal-harness/ordeal/scenarios"
)

// A model stands for the runs: two of twelve faults together bring the anomaly, with some chance.
func TestTheSearchFindsAPairThatIsFlaky(t *testing.T) {
	// A fault is known by its length, which no cut changes.
	length := func(i int) time.Duration { return time.Second + time.Duration(i)*time.Millisecond }
	text := "claim: {order: key}\nduration: 20s\nconsumers: {count: 3}\nfaults:\n"
	for i := range 12 {
		text += fmt.Sprintf("  - {kind: drop-ack, at: %ds, for: %dms}\n", i+1, length(i).Milliseconds())
	}
	original, err := scenarios.Parse("original", []byte(text), scenarios.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for chance, least := range map[float64]int{1: 10, 0.85: 9} {
		small := 0
		for seed := range uint64(10) {
			rng := rand.New(rand.NewPCG(seed, 0))
			pair := rng.Perm(12)[:2]
			has := func(s *scenarios.Scenario) bool {
				return s.Workload.Consumers[0].Count > 1 && !slices.ContainsFunc(pair, func(i int) bool {
					return !slices.ContainsFunc(s.Faults, func(f nemesis.Fault) bool { return f.For == length(i) })
				})
			}
			s := &search{
				reproduces: func(s *scenarios.Scenario) bool { return has(s) && rng.Float64() < chance },
				outOfTime:  func() bool { return false },
				onCut:      func(string, *scenarios.Scenario) {},
			}
			if !s.begin(original) {
				t.Fatal("it does not reproduce")
			}
			best, _ := s.shrink()
			if !has(best) || chance == 1 && best.Workload.Producers[0].Count != 1 {
				t.Errorf("seed %d gives\n%s", seed, best.Source)
			}
			if len(best.Faults) == 2 {
				small++
			}
		}
		if small < least {
			t.Errorf("with a chance of %v, %d of 10 searches end with the pair", chance, small)
		}
	}
	if (&search{reproduces: func(*scenarios.Scenario) bool { return false }}).begin(original) {
		t.Error("what never reproduces is shrunk")
	}
}

func TestOnlyTheProducersThatMatterAreKept(t *testing.T) {
	const text = `
claim: {order: key}
producers: [{keys: 50, record-size: 200}, {partitioner: crc32}, {}, {partitioner: fnv1a}]
faults: [{kind: drop-ack, at: 1s}]`
	original, err := scenarios.Parse("original", []byte(text), scenarios.Options{})
	if err != nil {
		t.Fatal(err)
	}
	s := &search{
		reproduces: func(s *scenarios.Scenario) bool {
			return bytes.Contains(s.Source, []byte("crc32")) && bytes.Contains(s.Source, []byte("fnv1a"))
		},
		outOfTime: func() bool { return false },
		onCut:     func(string, *scenarios.Scenario) {},
	}
	if !s.begin(original) {
		t.Fatal("it does not reproduce")
	}
	best, _ := s.shrink()
	left, _, err := best.Workload.Producers.Resolve(nil)
	if err != nil || len(left) != 2 || left.Count() != 2 || left.Shared().Keys != 1 || left.Shared().RecordSize != 200 {
		t.Errorf("it ends with\n%s", best.Source)
	}
}
