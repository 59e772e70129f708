package main

import (
	"strings"
	"testing"
)

func TestTwoRunsSideBySide(t *testing.T) {
	stored := func(code int, text string) string {
		args := embedded(t, "run", scenario(t, "claim: {order: key}\nduration: 500ms\n"+text))
		expect(t, code, "", args...)
		return args[len(args)-1]
	}
	safe := stored(0, "name: orders")
	lossy := stored(1, "name: orders\nconsumers: {commit: before-processing}\nfaults: [{kind: crash-consumer, at: 0s}]")
	out := t.TempDir()
	o := expect(t, 1, "B breaks a claim that A kept", "compare", safe, lossy, "--out", out)
	for _, shown := range []string{o.stdout, contents(t, out, "index.html"), contents(t, out, "compare.json")} {
		for _, want := range []string{"lost-delivery", "after-processing", "before-processing", "stall"} {
			if !strings.Contains(shown, want) {
				t.Errorf("%q is not in\n%s", want, shown)
			}
		}
	}
	expect(t, 0, "B keeps every claim", "compare", lossy, safe)
	expect(t, 2, "no scenario in common", "compare", safe, stored(0, "name: payments"))
	expect(t, 2, "neither a run nor a suite", "compare", safe, t.TempDir())
}
