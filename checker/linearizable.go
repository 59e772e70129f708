package checker

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ordeal-harness/ordeal/checker/internal/anomaly"
	"github.com/ordeal-harness/ordeal/checker/internal/facts"
	"github.com/ordeal-harness/ordeal/checker/internal/linear"
	"github.com/ordeal-harness/ordeal/history"
)

const (
	// windowEntries of a log, or windowReads of a committed offset, make a window.
	windowEntries = 64
	windowReads   = 4
	// maxWindowOps is where a window is given up without a search.
	maxWindowOps = 2000
	// sampledWindows of each sort are tried, unless the check is thorough.
	sampledWindows = 96
)

// linearizability: appends, end offsets and committed offsets fit one order in real time.
//
// porcupine searches for that order in short windows. The log settles where an unknown send stands,
// and such a send, like an unknown commit, may take effect at any later time. Appends that fit no
// order are counted by appendOrder, and get their picture here. A stale read is excused, since a
// deposed leader or coordinator may serve one.
func (c *check) linearizability() {
	c.pages = map[string][]byte{}
	reads := map[int][]*facts.Event{}
	for i := range c.Others {
		if e := &c.Others[i]; e.Type == history.EndOffset {
			reads[c.PartitionOf(e)] = append(reads[c.PartitionOf(e)], e)
			c.of++
		}
	}
	c.of += int64(c.Entries.Len())
	windows := 0
	for partition := range c.Partitions {
		windows += len(c.Log.Of(partition))/windowEntries + 1
	}
	take := c.sample(windows)
	late := c.lateAppends().found
	drawn := 0
	for partition := range c.Partitions {
		for drawn < min(len(late), maxExamples) && c.Entries.Partition.Int(int(late[drawn].late)) == partition {
			c.pages[appendPage(drawn+1)] = c.appendWindow(partition, late[drawn]).Page()
			drawn++
		}
		c.searchLog(partition, reads[partition], take)
	}
	c.searchCommits()
}

// appendPage names the page of appendOrder's nth example.
func appendPage(n int) string { return fmt.Sprintf("porcupine-appends-%d.html", n) }

// sample returns a function that says yes to an even sample of that many calls, the first included.
func (c *check) sample(windows int) func() bool {
	stride := windows/sampledWindows + 1
	if c.thorough || c.policy.names(anomaly.NotLinearizable) {
		stride = 1
	}
	calls := -1
	return func() bool {
		calls++
		return calls%stride == 0
	}
}

// appends returns the first copies among some entries as operations. With visible, an append ends
// when readers can see it, which an acknowledgement promises only with acks=all.
func (a *analysis) appends(entries []int32, visible bool) (ops []linear.Op) {
	weak := ofEachProducer(a, func(h history.Header, client string) bool {
		return visible && slices.Contains([]string{"0", "1"}, h.ProducerSetting(client, "acks"))
	})
	for _, row := range entries {
		record := a.Entries.Record(int(row))
		offset := a.Entries.Offset.At(int(row))
		repeatsOffset := len(ops) > 0 && ops[len(ops)-1].Offset == offset
		if a.Log.First(record) != int(row) || record >= a.Sent || a.Aborted(record) || repeatsOffset {
			continue
		}
		op := linear.Op{Call: a.Sends.Time.At(record), Return: a.End + 1, Value: int64(len(ops)), Offset: offset}
		if a.HasOffset(record) && !weak(a.Sends.Client.At(record)) {
			op.Return = a.Ends.Time.At(a.EndOf(record))
		}
		ops = append(ops, op)
	}
	return ops
}

// appendWindow holds two entries of a partition, and a few that follow each.
func (a *analysis) appendWindow(partition int, l lateAppend) linear.Window {
	const context = 4
	rows := a.Log.Of(partition)
	from := slices.Index(rows, l.early)
	to := slices.Index(rows, l.late)
	entries := slices.Concat(rows[from:min(from+context, to)], rows[to:min(to+context, len(rows))])
	return linear.Window{Ops: a.appends(entries, false)}
}

func (c *check) searchLog(partition int, reads []*facts.Event, take func() bool) {
	rows := c.Log.Of(partition)
	slices.SortStableFunc(reads, func(a, b *facts.Event) int { return cmp.Compare(a.Offset, b.Offset) })
	for from := 0; from <= len(rows); from += windowEntries {
		entries := rows[from:min(from+windowEntries, len(rows))]
		count := 0
		isLast := len(entries) < windowEntries
		// A read belongs to the window that holds the first entry which it did not see.
		for count < len(reads) && (isLast || reads[count].Offset <= c.Entries.Offset.At(int(entries[len(entries)-1]))) {
			count++
		}
		own := reads[:count]
		reads = reads[count:]
		if !take() {
			continue
		}
		finished, ordered := linear.Window{Ops: c.appends(entries, false)}.Check()
		if finished {
			c.examined += int64(len(entries))
		}
		if !finished || !ordered || len(own) == 0 {
			continue
		}
		w := linear.Window{Ops: c.appends(entries, true)}
		appends := w.Ops
		for _, e := range own {
			seen, _ := slices.BinarySearchFunc(appends, e.Offset, func(op linear.Op, offset int64) int {
				return cmp.Compare(op.Offset, offset)
			})
			w.Ops = append(w.Ops, readOp(e, int64(seen)))
		}
		c.searchReads(w, own, len(own), "end offsets of "+c.place(partition))
	}
}

func readOp(e *facts.Event, value int64) linear.Op {
	return linear.Op{
		Call: min(e.Began, e.Time).Microseconds(), Return: e.Time.Microseconds(),
		Read: true, Value: value, Offset: e.Offset,
	}
}

// searchReads checks a window whose writes are in order, and that covers some operations.
func (c *check) searchReads(w linear.Window, reads []*facts.Event, covers int, what string) {
	if len(w.Ops) > maxWindowOps {
		return
	}
	finished, ordered := w.Check()
	if finished {
		c.examined += int64(covers)
	}
	if !finished || ordered {
		return
	}
	c.addAnomaly(anomaly.NotLinearizable, true, func() evidence {
		ev := evidence{time: reads[0].Time.Microseconds(), page: fmt.Sprintf("porcupine-reads-%d.html", len(c.pages)+1)}
		for _, e := range reads[:min(len(reads), windowReads)] {
			ev.events = append(ev.events, e.Position)
		}
		ev.summary = fmt.Sprintf("the %s that were read near offset %d fit no order with the writes",
			what, reads[0].Offset)
		c.pages[ev.page] = w.Page()
		return ev
	})
}
