package suite

import "github.com/ordeal-harness/ordeal/reports"

// inOrder holds back the entry of a run that has ended until those before it have been told.
type inOrder struct {
	entries []reports.Entry
	tell    func(reports.Entry)
	ready   []bool
	// next is the first entry that has not been told.
	next int
}

// newInOrder counts the entries that are skipped as ended.
func newInOrder(entries []reports.Entry, tell func(reports.Entry)) *inOrder {
	o := &inOrder{entries: entries, tell: tell, ready: make([]bool, len(entries))}
	for place, e := range entries {
		if e.Status == reports.Skipped {
			o.ended(place)
		}
	}
	return o
}

func (o *inOrder) ended(place int) {
	o.ready[place] = true
	for ; o.next < len(o.entries) && o.ready[o.next]; o.next++ {
		o.tell(o.entries[o.next])
	}
}

// flush tells those that still wait, for a suite that has stopped early.
func (o *inOrder) flush() {
	for ; o.next < len(o.entries); o.next++ {
		if o.ready[o.next] {
			o.tell(o.entries[o.next])
		}
	}
}
