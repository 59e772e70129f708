package causes

import (
	"maps"
	"slices"

	"github.com/ordeal-harness/ordeal/history"
)

// readUncommitted explains the effect of a record whose transaction had not committed.
func (s *stage) readUncommitted(record int) *Cause {
	if !s.InTxn(record) {
		return nil
	}
	for _, member := range slices.Sorted(maps.Keys(s.members)) {
		if slices.Equal(s.processes[member].settings[history.SettingIsolation], []string{"read_uncommitted"}) {
			return s.because(ReadUncommitted, member, "fetches with isolation.level=read_uncommitted, "+
				"so it is given records whose transaction has not committed, and may be aborted.")
		}
	}
	return nil
}
