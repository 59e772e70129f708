package run

import (
	"fmt"
	"maps"
	"slices"
	"sync"
)

// statusBoard makes one status line of those of the runs that are under way. It follows the earliest, so that it does
// not flicker.
type statusBoard struct {
	show func(string)

	mu    sync.Mutex
	lines map[int]string
}

func (b *statusBoard) set(run int, line string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.lines == nil {
		b.lines = map[int]string{}
	}
	b.lines[run] = line
	line = b.lines[slices.Min(slices.Collect(maps.Keys(b.lines)))]
	if len(b.lines) > 1 {
		line = fmt.Sprintf("%d runs; %s", len(b.lines), line)
	}
	b.show(line)
}

func (b *statusBoard) remove(run int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.lines, run)
}
