package checker

import (
	"fmt"
	"slices"

	"github.com/ordeal-harness/ordeal/checker/internal/anomaly"
	"github.com/ordeal-harness/ordeal/checker/internal/facts"
	"github.com/ordeal-harness/ordeal/history"
)

// home is where a key was last seen in one topic.
type home struct {
	role
	topic history.Name // plus one
	// partition is that of the role.
	partition int
	split     bool
}

// keyPlacement: a key stays in one partition, which is all that Kafka orders.
//
// The evidence is first copies of one key in two partitions of a topic, or of an application's
// output. No claim forbids it, since after a drain the order still holds. Without one it is a risk.
func (q *inquiry) keyPlacement() {
	// A key's first topic has a place in homes, and any other in abroad.
	homes := make([]home, q.Names)
	abroad := map[[2]history.Name]*home{}
	drains := q.findDrains()
	see := func(in *facts.Sightings, row, record int) {
		key := q.Sends.Key.At(record)
		if key == 0 || q.Harness(record) {
			return
		}
		q.examined++
		now := role{record, in, row}
		partition := in.Partition.Int(row)
		h := &homes[key]
		topic := q.Partitions[partition].Topic + 1
		if id := [2]history.Name{topic, history.Name(key)}; h.topic != 0 && h.topic != topic {
			if abroad[id] == nil {
				abroad[id] = new(home)
			}
			h = abroad[id]
		}
		if h.topic != 0 && h.partition != partition {
			q.noteMove(h, now, drains)
		}
		h.role = now
		h.topic = topic
		h.partition = partition
	}
	for record := range q.Sent {
		if entry := q.Log.First(record); entry >= 0 {
			see(&q.Entries, entry, record)
		}
	}
	outputs := slices.ContainsFunc(q.Partitions, func(p facts.Partition) bool { return p.Output })
	for row := 0; outputs && row < q.Processes.Len(); row++ {
		if q.Processes.InLog(row) && q.Partitions[q.Processes.Partition.Int(row)].Output {
			see(&q.Processes, row, q.Processes.Record(row))
		}
	}
}

// noteMove takes a record whose key was last seen in another partition.
func (q *inquiry) noteMove(h *home, now role, drains drains) {
	summary := func() string {
		return fmt.Sprintf("key %s is in %s and in %s",
			q.text(q.Sends.Key.At(now.record)), q.place(h.partition), q.place(now.in.Partition.Int(now.row)))
	}
	if q.split == "" && !q.drainedBetween(h, now, drains) {
		q.split = summary()
	}
	if !h.split {
		h.split = true
		q.note(anomaly.KeySplit, false, func() clue {
			return clue{summary: summary(), time: q.Sends.Time.At(now.record), roles: []role{h.role, now}}
		})
	}
}

// drains are the moments at which somebody waited for readers to catch up.
type drains struct {
	// firings are those that add partitions, if the producers drain for them.
	firings []window
	events  []*facts.Placed
}

func (t *trial) findDrains() (d drains) {
	draining := t.Header.Setting(history.RoleProducer, "on-add-partitions") == "drain"
	started := map[uint64]int64{}
	for i := range t.Others {
		e := &t.Others[i]
		start, known := started[e.Op]
		switch {
		case e.Type == history.Drained:
			d.events = append(d.events, e)
		case draining && t.Starts(&e.Event, history.AddsPartitions):
			started[e.Op] = e.Position
		case e.Type == history.FaultProof && known:
			d.firings = append(d.firings, window{start, e.Position})
		}
	}
	return d
}

// drainedBetween says whether a key moved only after its readers had been waited for. That they
// happened to have caught up is not enough.
func (t *trial) drainedBetween(h *home, now role, drains drains) bool {
	before := t.Sends.Position.At(h.record)
	after := t.Sends.Position.At(now.record)
	if now.in != &t.Entries {
		return false
	}
	if slices.ContainsFunc(drains.firings, func(w window) bool { return w.start < after && before < w.end }) {
		return true
	}
	readers := 0
	for _, g := range t.Groups {
		if !slices.Contains(g.Owed, h.partition) {
			continue
		}
		readers++
		if !slices.ContainsFunc(drains.events, func(e *facts.Placed) bool {
			return e.Position < after && t.Text(e.Group) == g.Name &&
				t.PartitionOf(e) == h.partition && e.Offset > t.Entries.Offset.At(h.row)
		}) {
			return false
		}
	}
	return readers > 0
}
