package dockerapi

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"strconv"
)

// nodeMemory is what one node may grow to under load: its heap, and the rest of its JVM and agent.
const nodeMemory = 450 << 20

// CheckMemory returns an error if the daemon's machine cannot hold that many nodes.
func (e *Engine) CheckMemory(ctx context.Context, nodes int) error {
	info, err := e.Info(ctx)
	if err != nil {
		return fmt.Errorf("ask the Docker daemon about its machine: %w", err)
	}
	// The daemon is local. If it runs in a virtual machine, that takes its memory from this one.
	meminfo, _ := os.ReadFile("/proc/meminfo")
	have := info.MemTotal
	if match := regexp.MustCompile(`MemAvailable:\s+(\d+) kB`).FindSubmatch(meminfo); match != nil {
		kilobytes, _ := strconv.ParseInt(string(match[1]), 10, 64)
		have = min(have, kilobytes<<10)
	}
	if need := int64(nodes) * nodeMemory; have < need {
		return fmt.Errorf("too little memory: %d nodes need %d MiB, and Docker has %d MiB; "+
			"give Docker more, or use fewer brokers or controllers", nodes, need>>20, have>>20)
	}
	return nil
}
