package produce

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

func place(partitioner, key string, counts ...int) string {
	var places []string
	for _, count := range counts {
		p := newPartitioner(partitioner, spec.Amounts).ForTopic("t")
		places = append(places, fmt.Sprint(p.Partition(&kgo.Record{Key: []byte(key)}, count)))
	}
	return strings.Join(places, ",")
}

// Each row of vectors.tsv has a key, and its partition of 3, 12 and 1,000 as the default partitioners
// of kafka-clients 4.3.1, librdkafka 2.16.0 and sarama 1.62.0 gave it when they were run.
func TestHashesAgreeWithTheClientsThatTheyImitate(t *testing.T) {
	vectors, err := os.ReadFile("testdata/vectors.tsv")
	if err != nil {
		t.Fatal(err)
	}
	for row := range strings.Lines(string(vectors)) {
		columns := strings.Fields(row)
		for i, name := range []string{"murmur2", "crc32", "fnv1a"} {
			if got := place(name, columns[0], 3, 12, 1000); got != columns[i+1] {
				t.Errorf("%s puts %q in %s, want %s", name, columns[0], got, columns[i+1])
			}
		}
	}
}

func TestKnownPlacements(t *testing.T) {
	keys := map[string]string{}
	for n := 1; n <= 12; n++ {
		key := fmt.Sprintf("s%02d", n)
		keys[place("crc32", key, 3)] += key + " "
	}
	if keys["0"] != "s02 s03 s06 s07 s08 " || keys["1"] != "s11 s12 " || len(strings.Fields(keys["2"])) != 5 {
		t.Errorf("three partitions hold %q", keys)
	}
	for key, want := range map[string]string{"s03": "0,2,0,6", "s05": "2,3,5,11"} {
		if got := place("crc32", key, 3, 4, 6, 12); got != want {
			t.Errorf("%s lands in %s, want %s", key, got, want)
		}
	}
}

func TestSourcesKeepToTheirKeysAndShares(t *testing.T) {
	draw := func(p spec.Producers, index int) []int {
		p, _, err := spec.Resolve(p, nil)
		if err != nil {
			t.Fatal(err)
		}
		s := newSource(p, 1, index, nil)
		counts := make([]int, p.Keys)
		for range 11_000 {
			entity, _ := s.next()
			counts[entity]++
		}
		return counts
	}
	c := draw(spec.Producers{Keys: 5, Ownership: "exclusive"}, 1)
	if c[0]+c[2]+c[4] > 0 || c[1] < 5000 || c[3] < 5000 {
		t.Errorf("the second of two exclusive producers draws %v", c)
	}
	c = draw(spec.Producers{Keys: 3, Distribution: "zipf"}, 0)
	if c[0] < 5800 || c[0] > 6200 || c[2] < 1800 || c[2] > 2200 {
		t.Errorf("zipf draws %v, want about 6000, 3000 and 2000", c)
	}
	c = draw(spec.Producers{KeyNames: []string{"hot", "cold"}, KeyWeights: []int{1_000_000, 1}}, 0)
	if c[1] != 1 {
		t.Errorf("a listed key must get a record, and these got %v", c)
	}
}
