package conformance

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ordeal-harness/ordeal/drivers"
)

// defect breaks a working driver by rewriting the lines that go to it, or that come from it.
type defect struct {
	input, output rewrite
	manifest      string
	// supports lists the consumer's optional features.
	supports string
	// rules are those that must fail, and no others may.
	rules string
}

type rewrite struct{ pattern, replacement string }

var defects = map[string]defect{
	"never-ready":     {output: rewrite{`^ready.*\n`, ""}, rules: "ready"},
	"logs-to-stdout":  {output: rewrite{`^assigned`, "INFO joined\nassigned"}, rules: "valid-lines"},
	"crashes":         {input: rewrite{`^send 3 `, "nonsense "}, rules: "send"},
	"loses-an-ack":    {output: rewrite{`^acked 7 .*\n`, ""}, rules: "send"},
	"invents-offsets": {output: rewrite{`^(acked \d+ \d+) \d+`, "$1 0"}, rules: "send"},
	"hides-failures":  {output: rewrite{`^failed (\d+).*`, "acked $1 0 0"}, rules: "failed-send failed-transaction"},
	"fails-twice":     {output: rewrite{`^failed 29 .*\n`, "$0$0"}, rules: "failed-transaction"},
	"always-retries":  {input: rewrite{`^set retries .*\n`, ""}, rules: "retries"},
	"ignores-acks":    {input: rewrite{`^set acks 1`, "set acks -1"}, rules: "acks"},
	"never-idempotent": {input: rewrite{`^(set enable.idempotence) true`, "$1 false"}, manifest: noTransactions,
		rules: "idempotence"},
	"many-in-flight":    {input: rewrite{`^(set max.in.flight\S+) 1`, "$1 5"}, rules: "in-flight"},
	"one-partitioner":   {input: rewrite{`^set partitioner .*\n`, ""}, rules: "partitioner"},
	"never-aborts":      {input: rewrite{`^end abort`, "end commit"}, rules: "transactions"},
	"hangs-in-poll":     {input: rewrite{`^poll\n`, ""}, rules: "poll"},
	"never-assigned":    {output: rewrite{`^assigned.*\n`, ""}, rules: "assigned"},
	"skips-a-record":    {output: rewrite{`^record 1 7 .*\n`, ""}, rules: "records"},
	"ignores-isolation": {input: rewrite{`^set isolation.level .*\n`, ""}, rules: "isolation-level"},
	"ignores-latest":    {input: rewrite{`^set auto.offset.reset .*\n`, ""}, rules: "offset-reset"},
	"fakes-commits":     {input: rewrite{`^commit .*`, "poll"}, rules: "commit failed-commit"},
	"stays-in-group":    {input: rewrite{`^close`, "poll"}, rules: "close"},
	"ignores-seek":      {input: rewrite{`^seek 1`, "seek 7"}, supports: "seek", rules: "seek"},
	"misdirects-output": {input: rewrite{`^output .*`, "output conformance"}, supports: "output", rules: "output"},
	"commits-an-abort": {input: rewrite{`^end abort`, "end commit"}, supports: transactional,
		rules: "transactions transactional-abort"},
	"hides-a-fence": {output: rewrite{`^aborted.*`, "ok"}, supports: transactional, rules: "fenced-commit"},
	"guesses-an-end": {output: rewrite{`^error INVALID_TXN.*`, "aborted"}, supports: transactional,
		rules: "unknown-commit"},
	"wrong-default": {manifest: fmt.Sprintf(defaults, "read_committed"), rules: "isolation-level"},
	"none":          {manifest: fmt.Sprintf(defaults, "read_uncommitted")},
}

const (
	transactional  = "output, transactional-commit"
	partitioners   = "producer: {partitioners: [murmur2, crc32]}\n"
	noTransactions = "producer: {partitioners: [murmur2, crc32], lacks: [transactional.id]}\n"
	defaults       = partitioners + `defaults: {acks: all, enable.idempotence: true, retries: 99, partitioner: murmur2,
  max.in.flight.requests.per.connection: 1, auto.offset.reset: earliest, isolation.level: %s,
  partition.assignment.strategy: cooperative-sticky}`
)

// TestMain makes this program a driver with a defect when it is started as `PROGRAM -defect NAME DRIVER`.
func TestMain(m *testing.M) {
	if len(os.Args) != 4 || os.Args[1] != "-defect" {
		os.Exit(m.Run())
	}
	d := defects[os.Args[2]]
	driver := exec.Command(os.Args[3])
	driver.Stderr = os.Stderr
	stdin, _ := driver.StdinPipe()
	stdout, _ := driver.StdoutPipe()
	if err := driver.Start(); err != nil {
		panic(err)
	}
	go d.input.copy(stdin, os.Stdin)
	d.output.copy(os.Stdout, stdout)
}

func (r rewrite) copy(to io.WriteCloser, from io.Reader) {
	defer to.Close()
	pattern := regexp.MustCompile(r.pattern)
	for lines := bufio.NewReader(from); ; {
		line, err := lines.ReadString('\n')
		if err != nil {
			return
		}
		if r.pattern != "" {
			line = pattern.ReplaceAllString(line, r.replacement)
		}
		_, _ = io.WriteString(to, line)
	}
}

// defective returns franz-go's driver with one of the defects.
func defective(t *testing.T, name string) drivers.Client {
	t.Helper()
	working, err := drivers.Provide(t.Context(), "franz-go@v1.22.4", func(string) {})
	if err != nil {
		t.Fatal(err)
	}
	self, _ := os.Executable()
	path := filepath.Join(t.TempDir(), name)
	manifest := cmp.Or(defects[name].manifest, partitioners)
	consumer := "\nconsumer: {assignors: [range], lacks: [max.poll.interval.ms], supports: [" +
		defects[name].supports + "]}"
	for file, text := range map[string]string{
		path:                          fmt.Sprintf("#!/bin/sh\nexec '%s' -defect %s '%s'\n", self, name, working[0]),
		path + drivers.ManifestSuffix: manifest + consumer,
	} {
		if err := os.WriteFile(file, []byte(text), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	return drivers.Client("exec:" + path)
}

// The cases mostly wait, so all of them start at once, whatever -parallel says.
func TestEachDefectFailsItsRule(t *testing.T) {
	clients := map[string]drivers.Client{}
	for name := range defects {
		clients[name] = defective(t, name) // before any process starts, which could hold a script open for writing
	}
	var cases sync.WaitGroup
	for name, d := range defects {
		cases.Go(func() {
			report, err := Test(t.Context(), clients[name], 8*time.Second, func(string) {})
			if err != nil {
				t.Errorf("%s: %v", name, err)
				return
			}
			var failed []string
			for _, rule := range report.Rules {
				if rule.Status == Fail {
					failed = append(failed, rule.Name)
					t.Logf("%s: %s", name, rule.Detail)
				}
			}
			if !slices.Equal(failed, strings.Fields(d.rules)) || report.Passed != (d.rules == "") {
				t.Errorf("%s fails %q, want %q", name, failed, d.rules)
			}
		})
	}
	cases.Wait()
}

func TestAPrecheckTriesTheSettingsOfTheRun(t *testing.T) {
	client := defective(t, "ignores-acks")
	var precheck Precheck
	checks := 0
	run := func(value string) error {
		given := properties{acks: value, drivers.Idempotence: "false"}
		use := drivers.Use{Client: client, Role: drivers.AsProducer, Properties: given}
		return precheck.Run(t.Context(), []drivers.Use{use}, func(string) { checks++ })
	}
	for range 2 {
		if err := run("-1"); err != nil || checks != 1 {
			t.Errorf("a setting that it honours gives %v after %d checks", err, checks)
		}
	}
	if err := run("1"); err == nil || !strings.Contains(err.Error(), "was given acks=1, and the broker saw -1") {
		t.Errorf("a setting that it ignores gives %v", err)
	}
}
