package topiccheck

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/internal/util/partitioners"
)

const placed = 4000

// placeBy checks a topic of 300 keys. Record i is stamped i ms, and where returns its partition, or -1 to leave it out.
func placeBy(t *testing.T, seed uint64, where func(i int, key []byte) int) *Result {
	t.Helper()
	random := rand.New(rand.NewPCG(seed, 0))
	l := NewLog(true)
	offsets := map[int]int64{}
	for i := range placed {
		key := fmt.Appendf(nil, "order-%d-%d", seed, random.IntN(300))
		if p := where(i, key); p >= 0 {
			if err := l.Add([]Record{{Key: key, Partition: int32(p), Offset: offsets[p], Time: int64(i)}}); err != nil {
				t.Fatal(err)
			}
			offsets[p]++
		}
	}
	if err := l.Seal(Window{}); err != nil {
		t.Fatal(err)
	}
	return Check(l, nil, Options{Examples: 1, Partitions: 24})
}

func TestPlacementIsNamed(t *testing.T) {
	murmur2, crc32, fnv1a := partitioners.Hasher("murmur2"), partitioners.Hasher("crc32"), partitioners.Hasher("fnv1a")
	random := rand.New(rand.NewPCG(3, 4))
	either := func(first bool, a, b int) int {
		if first {
			return a
		}
		return b
	}
	for _, c := range []struct {
		want  string
		where func(i int, key []byte) int
	}{
		{"murmur2/12", func(_ int, k []byte) int { return murmur2(k, 12) }},
		{"crc32/2", func(_ int, k []byte) int { return crc32(k, 2) }},
		{"fnv1a/50", func(_ int, k []byte) int { return fnv1a(k, 50) }},
		{"murmur2/6 murmur2/12 partitions-added",
			func(i int, k []byte) int { return murmur2(k, either(i < 2000, 6, 12)) }},
		{"crc32/3 crc32/4 crc32/8 partitions-added partitions-added",
			func(i int, k []byte) int { return crc32(k, either(i < 1000, 3, either(i < 3000, 4, 8))) }},
		{"murmur2/6 crc32/6 partitioner-changed",
			func(i int, k []byte) int { return either(i < 2000, murmur2(k, 6), crc32(k, 6)) }},
		{"murmur2/6 crc32/6 mixed-partitioners",
			func(i int, k []byte) int { return either(i < 20 || i%2 == 0, murmur2(k, 6), crc32(k, 6)) }},
		{"murmur2/12 crc32/12 mixed-partitioners",
			func(i int, k []byte) int { return either(i%200 != 100, murmur2(k, 12), crc32(k, 12)) }},
		// A dump of one partition.
		{"murmur2/12", func(_ int, k []byte) int { return either(murmur2(k, 12) == 3, 3, -1) }},
		{"murmur2/8 unknown/8", func(i int, k []byte) int { return either(i%10 > 0, murmur2(k, 8), random.IntN(8)) }},
		{"unknown/6", func(i int, _ []byte) int { return i % 6 }},
		{"unknown/4", func(_ int, k []byte) int { return murmur2(append(k, "salt"...), 4) }},
		{"any/1", func(int, []byte) int { return 0 }},
	} {
		for seed := range uint64(5) {
			r := placeBy(t, seed, c.where)
			var words []string
			var records int64
			for _, p := range r.Placement {
				words = append(words, fmt.Sprint(p.Partitioner, "/", p.Partitions))
				records += p.Records
			}
			for _, change := range r.Changes {
				words = append(words, change.Kind)
			}
			if got := strings.Join(words, " "); got != c.want || records != r.Counts.Records {
				t.Errorf("seed %d: %s for %d of %d records, want %s", seed, got, records, r.Counts.Records, c.want)
			}
		}
	}
}

func TestGrowthIsDatedAndAResizeCounted(t *testing.T) {
	murmur2 := partitioners.Hasher("murmur2")
	moves := map[string]bool{}
	r := placeBy(t, 1, func(i int, key []byte) int {
		if murmur2(key, 12) != murmur2(key, 24) {
			moves[string(key)] = true
		}
		return murmur2(key, 6+6*(i/3000))
	})
	at, after := r.Changes[0].At.UnixMilli(), r.Placement[1].Records
	if at < 3000 || at > 3020 || after < 980 || after > 1020 {
		t.Errorf("the topic grew at 3000, and not at %d with %+v", at, r.Placement)
	}
	want := Resize{Partitions: 24, Partitioner: "murmur2", Keys: 300, Moved: int64(len(moves))}
	if *r.Resize != want {
		t.Errorf("%+v, want %+v", *r.Resize, want)
	}
}
