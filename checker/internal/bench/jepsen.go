package main

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
)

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
