//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestAFlagThatTakesOneValueIsGivenOnce(t *testing.T) {
	noDocker(t)
	t.Chdir(t.TempDir())
	for line, flag := range map[string]string{
		"audit --producer a --topic b --topic c": "topic", "run a --seed 1 --seed=1": "seed",
		"verify --suite a --suite b": "suite", "hunt a --for 1s --for 2s": "for",
		"check a --order key --order none": "order",
		"shrink a --anomaly b --anomaly c": "anomaly", "--json replay a --out b --out c": "out",
		"doctor --kafka 4.0 --kafka 4.1": "kafka", "replay a --yes --yes=false": "yes",
	} {
		expect(t, 2, "--"+flag+" is given twice", strings.Fields(line)...)
	}
	expect(t, 0, "", "version", "--json", "--json")
	expect(t, 2, "no such file", "check", "--order", "key", "--", "--order", "--order")
}

func TestAListInOneString(t *testing.T) {
	for text, key := range map[string]string{
		"producers: {key-names: 'alice, bob'}":                 "key-names",
		"producers: {key-names: alice bob}":                    "key-names",
		"application: {command: java -jar a.jar}":              "command",
		"application: {image: a, command: --port 1}":           "command",
		"faults: {kind: command, run: ./kill.sh 1, repair: x}": "run",
		"faults: {kind: mix, kinds: 'kill,pause'}":             "kinds",
		"expect: {anomalies: lost-write redelivery}":           "anomalies",
		"fix: {claim: {allow: 'redelivery; stall'}}":           "allow",
	} {
		expect(t, 2, key+": is a list", "show", scenario(t, "claim: {order: key}\n"+text))
	}
	expect(t, 0, "", "show", scenario(t, "claim: {allow: redelivery}\nproducers: {key-names: ['Smith, Jo']}"))

	checked := invoke(t.Context(), "check", "testdata/v1/commands", "--json",
		"--allow", "stall, unseen", "--allow", "redelivery key-split")
	if got := strings.Join(checked.result(t).Claim.Allow, "|"); got != "stall|unseen|redelivery|key-split" {
		t.Error(got)
	}
}

func TestARunOutlivesItsTerminal(t *testing.T) {
	program := build(t, "cmd/ordeal")
	// The shell notes its process id, which Ordeal takes over. The fault then hangs up on it, in mid-run.
	pid := filepath.Join(t.TempDir(), "pid")
	file := scenario(t, "claim: {order: key}\nduration: 1s\n"+
		"faults: [{kind: command, at: 0s, for: 500ms, run: [sh, -c, 'kill -HUP $(cat "+pid+")'], repair: ['true']}]")
	protected := exec.Command("sh", embedded(t, "-c", `echo $$ > "$0"; exec nohup "$@"`, pid, program, "run", file)...)
	if printed, err := protected.CombinedOutput(); err != nil {
		t.Errorf("under nohup: %v\n%s", err, printed)
	}

	for code, args := range map[int][]string{
		0: embedded(t, "run", "keyed", "--duration", "300ms"),
		3: embedded(t, "verify", "acks-1-failover", "--json"),
	} {
		reader, closed, err := os.Pipe()
		if err != nil || reader.Close() != nil {
			t.Fatal(err)
		}
		unread := exec.Command(program, args...)
		unread.Stdout, unread.Stderr = closed, closed
		_ = unread.Run()
		_ = closed.Close()
		if unread.ProcessState.ExitCode() != code {
			t.Errorf("%s into a closed pipe: %s, want %d", args[0], unread.ProcessState, code)
		}
	}
}
