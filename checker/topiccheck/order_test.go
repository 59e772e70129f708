package topiccheck

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestTheFewestRecordsAreDisplaced(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var records []ranked
		for row, rank := range random.Perm(1 + random.IntN(12)) {
			records = append(records, ranked{int64(rank), row})
		}
		longest := make([]int, len(records))
		for i := range records {
			longest[i] = 1
			for j := range i {
				if records[j].rank < records[i].rank {
					longest[i] = max(longest[i], longest[j]+1)
				}
			}
		}
		displaced := 0
		kept := keepOrdered(records, func(record, other ranked) {
			displaced++
			if record.row < other.row == (record.rank < other.rank) {
				t.Errorf("in %v, %v and %v are no inversion", records, record, other)
			}
		})
		if len(kept) != slices.Max(longest) || len(kept)+displaced != len(records) ||
			!slices.IsSortedFunc(kept, byRank) {
			t.Errorf("of %v, kept %v and displaced %d", records, kept, displaced)
		}
	}
}
