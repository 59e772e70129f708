package main

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"time"

	"github.com/ordeal-harness/ordeal/history"
)

// writeNative writes a correct history in which each record is sent, acknowledged, polled,
// processed and finally read. Four producers write 10,000 keys to 12 partitions. The first
// repeats records are processed twice.
func writeNative(path string, records, repeats int) error {
	const partitions, keys, batch = 12, 10_000, 500
	w, err := history.Create(path, history.Header{
		Claim:  history.Claim{Delivery: "at-least-once", Order: "key"},
		Groups: []history.Group{{Name: "g", Topics: []string{"t"}}},
	})
	if err != nil {
		return err
	}
	names := func(prefix string, count int) (all []history.Name) {
		for i := range count {
			all = append(all, w.Name(fmt.Sprint(prefix, i)))
		}
		return all
	}
	producers := names("p", 4)
	consumers := names("c", 4)
	entities := names("k", keys)
	topic := w.Name("t")
	group := w.Name("g")
	rng := rand.New(rand.NewPCG(1, 2))
	logs := make([][]uint32, partitions)
	now := time.Duration(0)
	emit := func(e history.Event) {
		now += time.Duration(rng.IntN(4000))
		e.Time = now
		e.Topic = topic
		w.Append(e)
	}
	placed := func(t history.Type, partition, offset int) history.Event {
		id := logs[partition][offset]
		return history.Event{
			Type: t, Partition: int32(partition), Offset: int64(offset), ID: uint64(id), Sum: id * 2654435761,
		}
	}
	for id, turn := uint32(0), 0; int(id) < records; turn++ {
		var from [partitions]int
		for p := range logs {
			from[p] = len(logs[p])
		}
		for range batch {
			id++
			key := rng.IntN(keys)
			logs[key%partitions] = append(logs[key%partitions], id)
			emit(history.Event{
				Type: history.Send, Client: producers[turn%4], Key: entities[key], ID: uint64(id),
				Seq: int64(id), Sum: id * 2654435761, Value: int64(rng.IntN(200)),
			})
		}
		for _, t := range []history.Type{history.Sent, history.Poll, history.Process} {
			for p, log := range logs {
				for offset := from[p]; offset < len(log); offset++ {
					e := placed(t, p, offset)
					e.Outcome = history.OK
					e.Client = consumers[p%4]
					e.Group = group
					e.Op = uint64(turn + 1)
					emit(e)
					if t == history.Process && int(e.ID) <= repeats {
						emit(e)
					}
				}
			}
		}
	}
	for _, t := range []history.Type{history.Drained, history.LogEnd, history.ReadEnd} {
		for p, log := range logs {
			for offset := 0; t == history.ReadEnd && offset < len(log); offset++ {
				emit(placed(history.Read, p, offset))
			}
			emit(history.Event{Type: t, Group: group, Partition: int32(p), Offset: int64(len(log))})
		}
	}
	emit(history.Event{Type: history.Phase, Text: w.Name(history.PhaseEnd)})
	return w.Close()
}

// writeJepsen writes a correct history of 200,000 events. Each transaction sends to a few keys, and
// polls what its process has not seen of one.
func writeJepsen(path string) error {
	const operations, processes, liveKeys = 100_000, 8, 4
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	rng := rand.New(rand.NewPCG(1, 2))
	index := 0
	line := func(kind string, process int, value string) {
		fmt.Fprintf(out, "{:index %d, :time %d, :type :%s, :process %d, :f :txn, :value [%s]}\n",
			index, index*1_000_000+rng.IntN(999_999), kind, process, value)
		index++
	}
	lengths := map[int]int{}
	positions := map[[2]int]int{}
	poll := func(process, key int) string {
		var pairs strings.Builder
		for at := positions[[2]int{process, key}]; at < lengths[key]; at++ {
			fmt.Fprintf(&pairs, "[%d %d] ", 2*at, at+1)
		}
		positions[[2]int{process, key}] = lengths[key]
		return fmt.Sprintf("[:poll {%d [%s]}]", key, strings.TrimSpace(pairs.String()))
	}
	for n := range operations {
		process := rng.IntN(processes)
		key := func() int { return n/200 + rng.IntN(liveKeys) }
		invoked := "[:poll]"
		completed := poll(process, key())
		for range 1 + rng.IntN(2) {
			k := key()
			invoked += fmt.Sprintf(" [:send %d %d]", k, lengths[k]+1)
			completed += fmt.Sprintf(" [:send %d [%d %d]]", k, 2*lengths[k], lengths[k]+1)
			lengths[k]++
		}
		line("invoke", process, invoked)
		line("ok", process, completed)
	}
	for key := range len(lengths) {
		line("invoke", 0, "[:poll]")
		line("ok", 0, poll(0, key))
	}
	return errors.Join(out.Flush(), file.Close())
}
