package topiccheck

import (
	"cmp"
	"math"
	"slices"
)

const hotKeys = 10

func describe(l *Log, maxExamples int) Topic {
	t := Topic{
		Name: l.Topic, Sources: append([]Source{}, l.Sources...), Partitions: []Partition{}, Unreadable: []Unreadable{},
		Counts: Counts{Records: int64(l.Len()), Partitions: l.partitionCount(), Overlap: l.overlap},
	}
	var flawed [flawCount]Unreadable
	var all period
	for row := range l.Len() {
		all.add(l.time.At(row))
		t.Counts.Bytes += l.size.At(row)
		if flaw := l.flaw(row); flaw != NoFlaw {
			u := &flawed[flaw]
			u.Count++
			if len(u.Examples) < maxExamples {
				u.Examples = append(u.Examples, l.position(row))
			}
		}
	}
	for flaw, u := range flawed {
		if u.Count > 0 {
			u.Kind = Flaw(flaw).String()
			t.Unreadable = append(t.Unreadable, u)
			t.Counts.Unreadable += u.Count
		}
	}
	if all.timed {
		t.From = timeOf(all.from)
		t.To = timeOf(all.to)
	}
	for _, p := range l.parts {
		t.Partitions = append(t.Partitions,
			Partition{p.number, int64(p.to - p.from), l.offset.At(p.from), l.offset.At(p.to - 1)})
	}
	return t
}

// measureSkew says how unevenly the records fall on the entities and the partitions.
func (c *check) measureSkew(r *Result) {
	hotter := func(a, b int) int {
		x, y := &c.entities[a], &c.entities[b]
		return cmp.Or(cmp.Compare(y.records, x.records), cmp.Compare(x.first, y.first))
	}
	var hottest []int
	for number := none + 1; number < len(c.entities); number++ {
		if c.entities[number].records == 0 {
			continue
		}
		r.KeyRecords = append(r.KeyRecords, c.entities[number].records)
		if len(hottest) < hotKeys || hotter(number, hottest[hotKeys-1]) < 0 {
			at, _ := slices.BinarySearchFunc(hottest, number, hotter)
			hottest = slices.Insert(hottest, at, number)
			hottest = hottest[:min(hotKeys, len(hottest))]
		}
	}
	slices.Sort(r.KeyRecords)
	slices.Reverse(r.KeyRecords)
	r.HotKeys = []HotKey{}
	for _, number := range hottest {
		r.HotKeys = append(r.HotKeys, HotKey{text(c.log.entities.at(number)), int64(c.entities[number].records)})
	}
	r.Counts.Keys = int64(len(r.KeyRecords))
	r.Counts.Partitions = c.placement.partitionCount()
	for _, p := range r.Partitions {
		skew := float64(p.Records) * float64(r.Counts.Partitions) / float64(r.Counts.Records)
		r.Skew = max(r.Skew, math.Round(100*skew)/100)
	}
}
