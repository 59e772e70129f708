//go:build long

package main

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/history"
)

func TestAnUnaskedDeathSaysWhy(t *testing.T) {
	besideRelay(t)
	const brief = "claim: {order: key}\nduration: 2s\n"
	// The first instance ends at once, and the second does the work.
	once := "mkdir " + filepath.Join(t.TempDir(), "once") + " && exit 7; exec python3 relay.py none"
	for name, c := range map[string]struct {
		args []string
		why  string
	}{
		"driver": {[]string{"busy-coordinator.yaml", "--client", "franz-go@1.21.3"}, "CONCURRENT_TRANSACTIONS"},
		"consumer": {[]string{scenario(t, brief+`
consumers: {output: copy, commit: transactional}
faults:
  - {kind: inject-error, request: EndTxn, error: INVALID_TXN_STATE, at: 200ms}
  - {kind: crash-consumer, at: 1s}`)}, "could not end a transaction: INVALID_TXN_STATE"},
		"application": {[]string{scenario(t, brief+`
application: {command: [sh, -c, '`+once+`'], count: 1, restart: true, patience: 1s}
faults: [{kind: crash-consumer, at: 0s}]`)}, "exit status 7"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			o := invoke(t.Context(), append([]string{"run", "--cluster", "embedded", "--out", dir}, c.args...)...)
			_, texts := recorded(t, dir)
			crashes := texts[history.Crash]
			if !slices.Contains(crashes, "") || !strings.Contains(strings.Join(crashes, "\n"), c.why) {
				t.Errorf("want one crash with no reason and one with %q, got %q\n%+v", c.why, crashes, o)
			}
		})
	}
}
