package column

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// values returns stretches that are constant, rise, or scatter over some bits, from any base.
func values(rng *rand.Rand, bits int) (all []int64) {
	for range 6 {
		base := int64(rng.Uint64()) >> rng.IntN(64)
		kind := rng.IntN(3)
		for i := range rng.IntN(3 * blockRows) {
			all = append(all, base+[]int64{0, int64(i), int64(rng.Uint64() >> (64 - bits))}[kind])
		}
	}
	return all
}

func TestAColumnGivesBackItsValuesAtEveryWidth(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for round := range 4 * 65 {
		want := values(rng, round%65)
		var appended, set Packed
		table := NewTable(&set)
		for _, v := range want {
			appended.Append(v)
			set.Set(table.Len(), v)
			table.EndRow()
		}
		table.Close()
		for _, p := range []*Packed{&appended, &set} {
			var got, ofRuns []int64
			for row := range p.Len() {
				got = append(got, p.At(row))
			}
			for run := range p.Runs() {
				ofRuns = append(ofRuns, slices.Repeat([]int64{run.Value}, run.To-run.From)...)
			}
			if !slices.Equal(got, want) || !slices.Equal(ofRuns, want) {
				t.Fatalf("round %d: the values differ", round)
			}
		}
		sought := []int64{want[rng.IntN(len(want))], want[len(want)-1], 7}
		slices.Sort(sought)
		var rows []int
		for row, v := range want {
			if slices.Contains(sought, v) {
				rows = append(rows, row)
			}
		}
		if got := slices.Collect(appended.RowsOf(sought)); !slices.Equal(got, rows) {
			t.Fatalf("round %d: RowsOf gives %d rows, not %d", round, len(got), len(rows))
		}
	}
}

func TestIndexAndMapAgreeWithGosMap(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for round := range 100 {
		var index Index
		var hashed Map[int]
		rows := map[uint64]int{}
		for _, v := range values(rng, round%65) {
			id := uint64(v)
			row, known := rows[id]
			if !known {
				row = -1
			}
			place, added := hashed.Put(id)
			if index.Find(id) != row || added == known {
				t.Fatalf("round %d: %d is at %d and new (%v), not at %d", round, id, index.Find(id), added, row)
			}
			if !known {
				rows[id] = index.Add(id)
				*place = rows[id]
			}
		}
		for id, row := range rows {
			if index.Find(id) != row || index.ID(row) != id || hashed.Get(id) != row {
				t.Fatalf("round %d: %d is no longer at %d", round, id, row)
			}
		}
	}
}
