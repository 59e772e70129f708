//go:build long && unix

package main

import (
	"flag"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

var kills = flag.Int("kills", 2, "how many runs on real Kafka to kill")

func TestKillsAtRandomMoments(t *testing.T) {
	api, program := daemon(t), build(t, "cmd/ordeal")
	file := scenario(t, `
claim: {order: key}
duration: 4s
faults: [{kind: pause, at: 500ms, for: 1s}, {kind: kill, target: follower, at: 2s, for: 1s}]`)
	rng, fates := rand.New(rand.NewPCG(1, 0)), map[string]int{}
	for i := range *kills {
		// A quarter of the moments count from the command, and the others from the history's start.
		dir, began, after := t.TempDir(), time.Now(), time.Duration(rng.Int64N(int64(7*time.Second)))
		pid := killed(t, program, func() bool {
			if i%4 != 1 && !exists(filepath.Join(dir, "history.ordeal")) {
				began = time.Now()
			}
			return time.Since(began) > after
		}, "run", file, "--cluster", "docker", "--out", dir)
		switch o := invoke(t.Context(), "check", dir); {
		case !exists(filepath.Join(dir, "history.ordeal")):
			fates["no history begun"]++
		case o.code == 3 && strings.Contains(o.stdout, "cut short"):
			fates["cut short, inconclusive"]++
		case o.code == 0 && strings.Contains(invoke(t.Context(), "history", "export", dir).stdout, `"text":"end"`):
			fates["whole, pass"]++
		default:
			t.Errorf("%+v", o)
		}
		expect(t, 0, "removed", "clean")
		time.Sleep(time.Second) // what the daemon was still making would show by now
		requireNothingLeft(t, api, pid)
	}
	t.Log(fates)
}
