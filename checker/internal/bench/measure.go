package main

import (
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"syscall"
	"time"
)

// cost is a median time and a peak of resident memory.
type cost struct {
	seconds   float64
	megabytes int64
}

// measure runs the commands in turn, so that a slow period of the machine hits them alike.
func measure(rounds int, commands ...[]string) ([]cost, error) {
	costs := make([]cost, len(commands))
	times := make([][]float64, len(commands))
	for range rounds {
		for i, words := range commands {
			command := exec.Command(words[0], words[1:]...)
			began := time.Now()
			if err := command.Run(); err != nil {
				return nil, fmt.Errorf("%v: %w", words, err)
			}
			times[i] = append(times[i], time.Since(began).Seconds())
			peak := command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
			if runtime.GOOS != "darwin" {
				peak *= 1024
			}
			costs[i].megabytes = max(costs[i].megabytes, peak/1e6)
		}
	}
	for i := range costs {
		costs[i].seconds = slices.Sorted(slices.Values(times[i]))[rounds/2]
	}
	return costs, nil
}
