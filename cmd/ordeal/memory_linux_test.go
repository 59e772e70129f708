package main

import (
	"bytes"
	"compress/gzip"
	"crypto/rand"
	"os/exec"
	"strings"
	"testing"
)

// Each history is within the limits on compressed input, and far past what fits in the address space.
func TestAHistoryThatCannotFitInMemoryIsRefused(t *testing.T) {
	program := build(t, "cmd/ordeal")
	for _, line := range []string{
		`{"type":"crash","client":"c"}`,
		`{"type":"fault-start","op":1,"value":0}`,
		`{"type":"leader","topic":"t","partition":0,"value":1}`,
	} {
		pack := func(text string) []byte {
			var packed bytes.Buffer
			w := gzip.NewWriter(&packed)
			_, _ = w.Write([]byte(text))
			_ = w.Close()
			return packed.Bytes()
		}
		noise := ""
		for range 2000 {
			noise += rand.Text()
		}
		head := pack(`{"version":1,"claim":{"delivery":"at-least-once","order":"key"}}` + "\n")
		part := pack(strings.Repeat(line+"\n", 100_000) + `{"type":"problem","text":"` + noise + `"}` + "\n")
		command := exec.Command("sh", "-c", `ulimit -v 4000000; exec "$0" check -`, program)
		command.Stdin = bytes.NewReader(append(head, bytes.Repeat(part, 150)...))
		out, _ := command.CombinedOutput()
		if command.ProcessState.ExitCode() != 2 || !bytes.Contains(out, []byte("the history is too large")) {
			t.Errorf("%s: %s: %.300s", line, command.ProcessState, out)
		}
	}
}
