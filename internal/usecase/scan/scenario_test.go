package scan

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/ordeal-harness/ordeal/checker/topiccheck"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/scenarios"
)

func TestAScenarioHasTheTopicsShape(t *testing.T) {
	for _, c := range []struct {
		keys                               int
		records                            func(rank int) int32
		partitions, size                   int
		wantPartitions, wantSize, wantKeys int
	}{
		{40, func(rank int) int32 { return int32(4000 / rank) }, 12, 300, 12, 300, 40},
		{200_000, func(rank int) int32 { return int32(1 + 5_000_000/rank) }, 5000, 3, 1000, 32, 1078},
		{2_000_000, func(int) int32 { return 1 }, 1, 2_000_000, 1, 900_000, 1_000_000},
	} {
		r := &topiccheck.Result{Claim: history.Claim{Delivery: history.AtLeastOnce, Order: history.KeyOrder}}
		for rank := 1; rank <= c.keys; rank++ {
			r.KeyRecords = append(r.KeyRecords, c.records(rank))
			r.Counts.Records += int64(c.records(rank))
		}
		r.Counts.Partitions = c.partitions
		r.Counts.Bytes = r.Counts.Records * int64(c.size)
		r.From = time.UnixMilli(0)
		r.To = time.UnixMilli(r.Counts.Records * 4)
		r.Placement = []topiccheck.Placement{{Partitioner: "crc32"}, {Partitioner: "murmur2"}}
		text, err := Scenario(r)
		if err != nil {
			t.Fatal(err)
		}
		s, err := scenarios.Parse("incident.yaml", []byte(text), scenarios.Options{})
		if err != nil {
			t.Fatal(err)
		}
		p := s.Workload.Producers[0]
		if s.Topic.Partitions != c.wantPartitions || p.RecordSize != c.wantSize || p.Partitioner != "crc32" ||
			!strings.Contains(text, "rate: 250\n") || c.wantKeys != max(p.Keys, len(p.KeyNames)) {
			t.Errorf("%.900s", text)
		}
		if r.KeyRecords[0] == 1 {
			continue
		}
		total := 0
		for _, weight := range p.KeyWeights {
			total += weight
		}
		want := float64(r.KeyRecords[0]) / float64(r.Counts.Records)
		if share := float64(p.KeyWeights[0]) / float64(total); math.Abs(share-want) > want/100 {
			t.Errorf("the hottest key has %.4f of the records, want %.4f", share, want)
		}
	}
}
