package checker

import (
	"github.com/ordeal-harness/ordeal/checker/internal/column"
	"github.com/ordeal-harness/ordeal/history"
)

// frontier holds the newest of a set of records, for each key. It answers whether a record precedes
// any of them: because one producer numbered it first, or because a broker acknowledged it before
// the other was sent.
type frontier struct {
	*analysis
	// byKey says whether keys are told apart.
	byKey bool
	// rows holds each key's row in keys, plus one.
	rows []int32
	keys column.Paged[keyMarks]
	// overflow holds the marks that found no room in keys, by key and producer.
	overflow column.Map[numbered]
	// paired says that it has seen two records of which one precedes the other, so add could have failed.
	paired bool
}

// keyMarks holds a key's last sent record, and the last numbered one of each of its first producers.
type keyMarks struct {
	newest  mark
	clients [4]int32
	highest [4]numbered
}

// mark is a record plus one, and what its caller knows it by. The zero mark is none.
type mark struct{ record, tag int32 }

// numbered is a mark with the number that its producer gave the record.
type numbered struct {
	mark
	seq int64
}

func (a *analysis) newFrontier(byKey bool) *frontier {
	keys := 1
	if byKey {
		keys = a.Names
	}
	return &frontier{analysis: a, byKey: byKey, rows: make([]int32, keys)}
}

func (f *frontier) marks(record int) (newest *mark, highest *numbered) {
	key := int64(0)
	client := int32(f.Sends.Client.At(record))
	if f.byKey {
		key = f.Sends.Key.At(record)
	}
	if f.rows[key] == 0 {
		f.keys.Append(keyMarks{})
		f.rows[key] = int32(f.keys.Len())
	}
	k := f.keys.At(int(f.rows[key]) - 1)
	for tried := range uint(len(k.clients)) {
		// Producers have names that follow each other, so this usually finds the place at once.
		i := (uint(client) + tried) % uint(len(k.clients))
		if k.clients[i] == client || k.highest[i].record == 0 {
			k.clients[i] = client
			return &k.newest, &k.highest[i]
		}
	}
	highest, _ = f.overflow.Put(uint64(key)<<32 | uint64(client))
	return &k.newest, highest
}

// add puts a record in the set, where it may be already. It returns the tag of one there that must
// follow it, or -1. A send that got no answer may arrive at any time, so it precedes nothing.
func (f *frontier) add(record, tag int) (successor int) {
	newest, highest := f.marks(record)
	seq := f.Sends.Seq.At(record)
	if !f.paired {
		f.paired = f.ordered(record, int(newest.record)-1) || f.ordered(record, int(highest.record)-1)
	}
	successor = -1
	switch {
	case f.Outcome(record) != history.OK:
	case highest.record > 0 && highest.seq > seq:
		successor = int(highest.tag)
	case int(newest.record)-1 > record && f.HasOffset(record) &&
		f.Acked(record) < f.Sends.Position.At(int(newest.record)-1):
		successor = int(newest.tag)
	}
	this := mark{int32(record + 1), int32(tag)}
	if this.record > newest.record { // records are numbered in the order of their sends
		*newest = this
	}
	if highest.record == 0 || seq > highest.seq {
		*highest = numbered{this, seq}
	}
	return successor
}

// ordered says whether one of two records precedes the other. y may be -1, for none.
func (a *analysis) ordered(x, y int) bool {
	precedes := func(x, y int) bool {
		numberedFirst := a.Sends.Client.At(x) == a.Sends.Client.At(y) && a.Sends.Seq.At(x) < a.Sends.Seq.At(y)
		return a.Outcome(x) == history.OK && numberedFirst ||
			a.HasOffset(x) && a.Acked(x) < a.Sends.Position.At(y)
	}
	return y >= 0 && (precedes(x, y) || precedes(y, x))
}
