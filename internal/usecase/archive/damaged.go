package archive

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/ordeal-harness/ordeal/history"
)

// startOfDamaged dates a suite by the best that is left: the head of its suite.json, the shards in its
// night's folder, a history, or the oldest of its files. With none of those it counts as tonight's.
func (c *contents) startOfDamaged(p *part) time.Time {
	dir := filepath.Join(c.root, p.dir)
	if started, found := recordedStart(filepath.Join(dir, suiteFile)); found {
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

// recordedStart reads the field "started" of a suite.json that may be cut short. It comes before the list of runs.
func recordedStart(path string) (started time.Time, found bool) {
	data, _ := os.ReadFile(path)
	decoder := json.NewDecoder(bytes.NewReader(data))
	for token, err := decoder.Token(); err == nil && token != json.Delim('['); token, err = decoder.Token() {
		if token == "started" {
			err := decoder.Decode(&started)
			return started, err == nil
		}
	}
	return started, false
}
