package main

import (
	"os/exec"
	"strings"
	"testing"
)

func TestAWorkloadKeepsWithinItsProcessLimits(t *testing.T) {
	program := build(t, "cmd/ordeal")
	own := func(text string) string { return scenario(t, "claim: {order: none}\n"+text) }
	const addresses, pool = "-v 4000000", "{count: 64, processing: keyed-pool, workers: 64},"
	for name, c := range map[string]struct {
		limit, file string
		code        int
		words       string
	}{
		"large records": {"-v 4500000", workloadCases + "large-records.yaml", 2, "embedded cluster would keep"},
		"a long load":   {addresses, own("duration: 24h"), 2, "embedded cluster would keep"},
		"full buffers": {
			addresses, own("duration: 1s\nproducers: {rate: unlimited, count: 64}"), 2, "its clients may hold",
		},
		"a few large records": {addresses, own("duration: 1s\nproducers: {record-size: 900000, rate: 20}"), 0, "PASS"},
		"most workers": {
			addresses, own("duration: 1s\nconsumers: [" + strings.Repeat(pool, 8) + "]"), 0, "PASS",
		},
		"a prolonged load": {addresses, own(`
duration: 100ms
producers: {record-size: 900000, rate: 300}
faults: [{kind: delay, latency: 1ms, at: 0s, for: 1m}]`), 4, "the run is out of memory"},
		"many clients": {"-n 1024", workloadCases + "many-clients.yaml", 2, "open files, and the limit is 1024"},
		"added clients": {
			"-n 256", own("faults: [{kind: scale-consumers, at: 0s, to: 64}]"), 4, "limit of 256 open files",
		},
	} {
		t.Run(name, func(t *testing.T) {
			args := embedded(t, "-c", "ulimit "+c.limit+`; exec "$@"`, "sh", program, "run", c.file)
			command := exec.CommandContext(t.Context(), "sh", args...)
			out, _ := command.CombinedOutput()
			if command.ProcessState.ExitCode() != c.code || !strings.Contains(string(out), c.words) {
				t.Errorf("%s, want exit %d with %q:\n%.2000s", command.ProcessState, c.code, c.words, out)
			}
		})
	}
}
