package archive

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/ordeal-harness/ordeal/history"
)

// startOfDamaged dates a suite by the best that is left: the head of its suite.json, the shards in its
// night's folder, a history, or the oldest of its files. With none of those it counts as tonight's.
func (c *contents) startOfDamaged(p *part) time.Time {
	dir := filepath.Join(c.root, p.dir)
	head, _ := os.ReadFile(filepath.Join(dir, suiteFile))
	// Unlike encoding/json, gjson reads a field of a file that is cut short.
	if started := gjson.GetBytes(head, "started").Time(); !started.IsZero() {
		return started
	}
	beside := slices.DeleteFunc(slices.Clone(c.parts), func(other *part) bool {
		return other.damaged || !ownFolder(p, other)
	})
	if len(beside) > 0 && len(beside) < beside[0].Shards {
		return beside[0].Started
	}
	for _, e := range p.Entries[1:] {
		if reader, err := history.Open(filepath.Join(c.root, e.Dir)); err == nil {
			_ = reader.Close() // it was only read
			if started := reader.Header().Started; !started.IsZero() {
				return started
			}
		}
	}
	oldest := time.Now()
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		if info, err := file.Info(); err == nil && info.ModTime().Before(oldest) {
			oldest = info.ModTime()
		}
	}
	return oldest
}
