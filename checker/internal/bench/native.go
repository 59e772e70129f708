package main

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/ordeal-harness/ordeal/history"
)

// shape is that of a native history. Every group reads every topic.
type shape struct {
	records, topics, partitions, keys, clients, groups, faults int
	// repeats is how many of the first records are processed twice.
	repeats int
}

// usual has four producers write 10,000 keys to 12 partitions, and four consumers read them.
func usual(records int) shape {
	return shape{records: records, topics: 1, partitions: 12, keys: 10_000, clients: 4, groups: 1}
}

// turnRecords are sent together, and then acknowledged, polled and processed.
const turnRecords = 500

// generator writes a correct history in which each record is sent, acknowledged, polled, processed
// and finally read.
type generator struct {
	shape
	out *history.Writer
	rng *rand.Rand
	now time.Duration

	topicNames, keyNames, groupNames, producers []history.Name
	// consumers holds those of each group.
	consumers [][]history.Name
	// logs holds the ids in each partition of each topic.
	logs [][]uint32
	sent uint32
}

func writeNative(path string, s shape) error {
	h := history.Header{Claim: history.Claim{Delivery: history.AtLeastOnce, Order: history.KeyOrder}}
	topics := numbered("t", s.topics)
	groups := numbered("g", s.groups)
	for _, name := range groups {
		h.Groups = append(h.Groups, history.Group{Name: name, Topics: topics})
	}
	out, err := history.Create(path, h)
	if err != nil {
		return err
	}
	g := &generator{shape: s, out: out, rng: rand.New(rand.NewPCG(1, 2)), logs: make([][]uint32, s.topics*s.partitions)}
	g.producers = g.names(numbered("p", s.clients))
	for _, name := range groups {
		g.consumers = append(g.consumers, g.names(numbered(name+"c", s.clients)))
	}
	g.keyNames = g.names(numbered("k", s.keys))
	g.topicNames = g.names(topics)
	g.groupNames = g.names(groups)
	turns := (s.records + turnRecords - 1) / turnRecords
	for turn := range turns {
		from := g.send(turn)
		for fault := turn * s.faults / turns; fault < (turn+1)*s.faults/turns; fault++ {
			g.fire(uint64(fault + 1))
		}
		g.deliver(turn, from)
	}
	g.finish()
	return out.Close()
}

func numbered(prefix string, count int) (all []string) {
	for i := range count {
		all = append(all, fmt.Sprint(prefix, i))
	}
	return all
}

func (g *generator) names(texts []string) (all []history.Name) {
	for _, text := range texts {
		all = append(all, g.out.Name(text))
	}
	return all
}

func (g *generator) emit(e history.Event) {
	g.now += time.Duration(g.rng.IntN(4000))
	e.Time = g.now
	g.out.Append(e)
}

func checksum(id uint32) uint32 { return id * 2654435761 }

// send returns the first new offset of each log that it sent to.
func (g *generator) send(turn int) map[int]int {
	from := map[int]int{}
	for range turnRecords {
		g.sent++
		key := g.rng.IntN(g.keys)
		log := key % len(g.logs)
		if _, begun := from[log]; !begun {
			from[log] = len(g.logs[log])
		}
		g.logs[log] = append(g.logs[log], g.sent)
		g.emit(history.Event{
			Type: history.Send, Client: g.producers[turn%g.clients], Topic: g.topicNames[log/g.partitions],
			Key: g.keyNames[key], ID: uint64(g.sent), Seq: int64(g.sent), Sum: checksum(g.sent),
			Value: int64(g.rng.IntN(200)),
		})
	}
	return from
}

func (g *generator) fire(op uint64) {
	g.emit(history.Event{Type: history.FaultStart, Op: op, Value: -1, Key: g.out.Name("pause")})
	g.emit(history.Event{Type: history.FaultProof, Op: op, Outcome: history.OK})
	g.emit(history.Event{Type: history.FaultEnd, Op: op, Outcome: history.OK})
}

// at returns an event at an offset of a log, with the record there if there is one.
func (g *generator) at(t history.Type, log, offset int) history.Event {
	e := history.Event{
		Type: t, Topic: g.topicNames[log/g.partitions], Partition: int32(log % g.partitions), Offset: int64(offset),
	}
	if offset < len(g.logs[log]) {
		e.ID = uint64(g.logs[log][offset])
		e.Sum = checksum(g.logs[log][offset])
	}
	return e
}

func (g *generator) deliver(turn int, from map[int]int) {
	logs := slices.Sorted(maps.Keys(from))
	step := func(t history.Type, group int) {
		for _, log := range logs {
			for offset := from[log]; offset < len(g.logs[log]); offset++ {
				e := g.at(t, log, offset)
				e.Outcome = history.OK
				e.Client = g.consumers[group][log%g.clients]
				e.Group = g.groupNames[group]
				e.Op = uint64(turn + 1)
				g.emit(e)
				if t == history.Process && int(e.ID) <= g.repeats {
					g.emit(e)
				}
			}
		}
	}
	step(history.Sent, 0)
	for group := range g.groups {
		step(history.Poll, group)
		step(history.Process, group)
	}
}

func (g *generator) finish() {
	if g.faults > 0 {
		g.emit(history.Event{Type: history.Phase, Text: g.out.Name(history.PhaseRecovered)})
	}
	for log, ids := range g.logs {
		for _, group := range g.groupNames {
			drained := g.at(history.Drained, log, len(ids))
			drained.Group = group
			g.emit(drained)
		}
		g.emit(g.at(history.LogEnd, log, len(ids)))
	}
	for log, ids := range g.logs {
		for offset := range ids {
			g.emit(g.at(history.Read, log, offset))
		}
		g.emit(g.at(history.ReadEnd, log, len(ids)))
	}
	g.emit(history.Event{Type: history.Phase, Text: g.out.Name(history.PhaseEnd)})
}
