package checker

import (
	"fmt"
	"slices"

	"github.com/ordeal-harness/ordeal/checker/internal/anomaly"
	"github.com/ordeal-harness/ordeal/checker/internal/facts"
	"github.com/ordeal-harness/ordeal/history"
)

// location is where a key was last seen in one topic.
type location struct {
	recordRef
	topic history.Name // plus one
	// partition is that of the observation.
	partition int
	split     bool
}

// keyPlacement: a key stays in one partition, which is all that Kafka orders.
//
// The evidence is first copies of one key in two partitions of a topic, or of an application's
// output. No claim forbids it, since after a drain the order still holds. Without one it is a risk.
func (c *check) keyPlacement() {
	// A key's first topic has a place in locations, and any other in otherTopics.
	locations := make([]location, c.Names)
	otherTopics := map[[2]history.Name]*location{}
	drains := c.findDrains()
	see := func(in *facts.Observations, row, record int) {
		key := c.Sends.Key.At(record)
		if key == 0 || c.Harness(record) {
			return
		}
		c.examined++
		now := recordRef{record, in, row}
		partition := in.Partition.Int(row)
		last := &locations[key]
		topic := c.Partitions[partition].Topic + 1
		if last.topic != 0 && last.topic != topic {
			id := [2]history.Name{topic, history.Name(key)}
			if otherTopics[id] == nil {
				otherTopics[id] = new(location)
			}
			last = otherTopics[id]
		}
		if last.topic != 0 && last.partition != partition {
			c.noteMove(last, now, drains)
		}
		last.recordRef = now
		last.topic = topic
		last.partition = partition
	}
	for record := range c.Sent {
		if entry := c.Log.First(record); entry >= 0 {
			see(&c.Entries, entry, record)
		}
	}
	outputs := slices.ContainsFunc(c.Partitions, func(p facts.Partition) bool { return p.Output })
	// No order is owed in a dead-letter topic.
	unordered := func(partition int) bool {
		topic := c.Text(c.Partitions[partition].Topic)
		return slices.ContainsFunc(c.Groups, func(g *facts.Group) bool { return diverts(g) && g.Output == topic })
	}
	for row := 0; outputs && row < c.Processes.Len(); row++ {
		if at := c.Processes.Partition.Int(row); at >= 0 && c.Partitions[at].Output && !unordered(at) {
			see(&c.Processes, row, c.Processes.Record(row))
		}
	}
}

// noteMove takes a record whose key was last seen in another partition.
func (c *check) noteMove(last *location, now recordRef, drains drains) {
	summary := func() string {
		return fmt.Sprintf("key %s is in %s and in %s",
			c.text(c.Sends.Key.At(now.record)), c.place(last.partition), c.place(now.in.Partition.Int(now.row)))
	}
	if c.split == "" && !c.drainedBetween(last, now, drains) {
		c.split = summary()
	}
	if !last.split {
		last.split = true
		c.addAnomaly(anomaly.KeySplit, false, func() evidence {
			return evidence{
				summary: summary(),
				time:    c.Sends.Time.At(now.record),
				records: []recordRef{last.recordRef, now},
			}
		})
	}
}

// drains are the moments at which somebody waited for readers to catch up.
type drains struct {
	// firings are those that add partitions, if the producers drain for them.
	firings []window
	// events holds the Drained events of each group and partition.
	events map[drainer][]*facts.Event
}

type drainer struct {
	group     string
	partition int
}

func (a *analysis) findDrains() (d drains) {
	draining := a.Header.Setting(history.RoleProducer, "on-add-partitions") == "drain"
	d.events = map[drainer][]*facts.Event{}
	started := map[uint64]int64{}
	for i := range a.Others {
		e := &a.Others[i]
		start, known := started[e.Op]
		switch {
		case e.Type == history.Drained:
			by := drainer{a.Text(e.Group), a.PartitionOf(e)}
			d.events[by] = append(d.events[by], e)
		case draining && a.Starts(&e.Event, history.AddsPartitions):
			started[e.Op] = e.Position
		case e.Type == history.FaultProof && known:
			d.firings = append(d.firings, window{start, e.Position})
		}
	}
	return d
}

// drainedBetween says whether a key moved only after its readers had been waited for. That they
// happened to have caught up is not enough.
func (a *analysis) drainedBetween(last *location, now recordRef, drains drains) bool {
	before := a.Sends.Position.At(last.record)
	after := a.Sends.Position.At(now.record)
	if now.in != &a.Entries {
		return false
	}
	if slices.ContainsFunc(drains.firings, func(w window) bool { return w.start < after && before < w.end }) {
		return true
	}
	readers := 0
	for _, g := range a.Groups {
		if !g.HasInput(last.partition) {
			continue
		}
		readers++
		if !slices.ContainsFunc(drains.events[drainer{g.Name, last.partition}], func(e *facts.Event) bool {
			return e.Position < after && e.Offset > a.Entries.Offset.At(last.row)
		}) {
			return false
		}
	}
	return readers > 0
}
