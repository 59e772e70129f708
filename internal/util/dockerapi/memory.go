package dockerapi

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"strconv"

	"github.com/docker/docker/api/types/system"
)

// nodeMemory is what one node may grow to under load: its heap, and the rest of its JVM and agent.
const nodeMemory = 450 << 20

// CheckMemory returns an error if so many bytes cannot hold that many nodes.
func CheckMemory(have int64, nodes int) error {
	if need := int64(nodes) * nodeMemory; have < need {
		return fmt.Errorf("too little memory: %d nodes need %d MiB, and Docker has %d MiB; "+
			"give Docker more, or use fewer brokers or controllers", nodes, need>>20, have>>20)
	}
	return nil
}

// Machine describes the daemon's machine.
func (e *Engine) Machine(ctx context.Context) (info system.Info, err error) {
	err = e.Promptly(ctx, "ask for its memory", func(ctx context.Context) error {
		if info, err = e.Info(ctx); err != nil {
			return fmt.Errorf("ask the Docker daemon about its machine: %w", err)
		}
		return nil
	})
	return info, err
}

// Room returns the cores of the daemon's machine, and a cautious estimate of how many nodes its memory holds. The API
// does not say how much is free.
func (e *Engine) Room(ctx context.Context) (cores, nodes int, err error) {
	info, err := e.Machine(ctx)
	if err != nil {
		return 0, 0, err
	}
	have := info.MemTotal / 4 * 3
	// A daemon behind a socket takes its memory from this machine, even if it runs in a virtual one.
	meminfo, _ := os.ReadFile("/proc/meminfo")
	match := regexp.MustCompile(`MemAvailable:\s+(\d+) kB`).FindSubmatch(meminfo)
	if match != nil && e.place.isSocket() {
		kilobytes, _ := strconv.ParseInt(string(match[1]), 10, 64)
		have = min(have, kilobytes<<10)
	}
	return info.NCPU, int(have / nodeMemory), nil
}
