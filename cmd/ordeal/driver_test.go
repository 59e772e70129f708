package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/internal/usecase/conformance"
)

func writeScript(t *testing.T, path, body string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte("#!/bin/sh\n"+body+"\n"), 0o777); err != nil {
		t.Fatal(err)
	}
	return path
}

// ownDriver is franz-go's driver under a name that needs care, in a new working directory.
type ownDriver struct{ client, path string }

// newOwnDriver makes a script from a format in which %s is the working driver. It notes each start in a file.
func newOwnDriver(t *testing.T, format string) ownDriver {
	t.Helper()
	command, err := drivers.Provide(t.Context(), "franz-go@v1.22.4", func(string) {})
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	t.Chdir(dir)
	const name = "My Driver@2"
	script := `echo >>"$0.starts"` + "\n" + fmt.Sprintf(format, "'"+command[0]+"'")
	return ownDriver{"exec:./" + name, writeScript(t, filepath.Join(dir, name), script)}
}

// started says whether the driver has been executed since the last call.
func (d ownDriver) started() bool { return os.Remove(d.path+".starts") == nil }

func TestAnOwnDriverShowsALossAndIsReplayedOnlyWithConsent(t *testing.T) {
	driver := newOwnDriver(t, "exec %s")
	unsafe := scenario(t, `
claim: {order: key}
duration: 1s
producers: {count: 1}
consumers: {count: 1, commit: before-processing}
faults: [{kind: crash-consumer}]`)
	dir := t.TempDir()
	expect(t, 1, "lost-delivery", "run", unsafe, "--client", driver.client, "--cluster", "embedded", "--out", dir)
	driver.started()

	// Only the plan's flags name the driver, and the scenario does not.
	t.Chdir(t.TempDir())
	for _, command := range []string{"replay", "shrink"} {
		expect(t, 2, fmt.Sprintf("a driver: [%q]", driver.path), command, dir, "--out", t.TempDir())
	}
	if driver.started() {
		t.Error("the driver ran without consent")
	}
	expect(t, 1, "lost-delivery came back", "replay", dir, "--yes", "--out", t.TempDir())
}

func TestADriverInARunFoldersScenarioNeedsConsent(t *testing.T) {
	driver := newOwnDriver(t, "exec %s")
	dir := t.TempDir()
	write(t, filepath.Join(dir, "plan.json"), "{}")
	text := fmt.Sprintf("claim: {order: key}\nconsumers: [{}, {client: %q}]", driver.client)
	file := write(t, filepath.Join(dir, "scenario.yaml"), text)
	for _, command := range []string{"run", "verify", "hunt"} {
		expect(t, 2, fmt.Sprintf("a driver: [%q]", driver.path), embedded(t, command, file)...)
	}
	if driver.started() {
		t.Error("the driver ran without consent")
	}
}

func TestUnknownDefaultsNeitherPassNorRaiseARisk(t *testing.T) {
	driver := newOwnDriver(t, "exec %s")
	file := scenario(t, `
claim: {order: key}
duration: 500ms
producers: {count: 1, defaults: library}
consumers: {count: 1, defaults: library}`)
	o := expect(t, 3, "does not know", embedded(t, "run", file, "--client", driver.client, "--json")...)
	if risks := o.result(t).Risks; len(risks) > 0 {
		t.Errorf("risks from a guess: %+v", risks)
	}

	write(t, driver.path+drivers.ManifestSuffix, `
consumer: {auto-commit: processed}
defaults: {acks: all, enable.idempotence: true, retries: 99, max.in.flight.requests.per.connection: 1,
  partitioner: murmur2, isolation.level: read_uncommitted, auto.offset.reset: earliest,
  partition.assignment.strategy: cooperative-sticky}`)
	dir := t.TempDir()
	expect(t, 0, "PASS", "run", file, "--client", driver.client, "--cluster", "embedded", "--out", dir)
	if err := os.Remove(driver.path + drivers.ManifestSuffix); err != nil {
		t.Fatal(err)
	}
	expect(t, 0, "PASS", "check", dir)
}

func TestAnOwnDriversManifestRefusesWhatItLacks(t *testing.T) {
	driver := newOwnDriver(t, "exec %s")
	write(t, driver.path+drivers.ManifestSuffix, "producer: {lacks: [compression.type, linger.ms]}")
	file := scenario(t, "claim: {order: key}\nproducers: {config: {compression.type: gzip}}")
	expect(t, 2, "compression.type: the exec:", embedded(t, "run", file, "--client", driver.client)...)
	if driver.started() {
		t.Error("the driver was started")
	}
	expect(t, 0, "PASS", embedded(t, "run", "keyed", "--duration", "1s", "--client", driver.client)...)
}

func TestADriverThatIgnoresASettingGetsNoVerdict(t *testing.T) {
	driver := newOwnDriver(t, `while read -r line; do
  case $line in "set isolation.level "*) ;; *) echo "$line" ;; esac
done | %s`)
	expect(t, 4, `breaks the rule "isolation-level"`, embedded(t, "run", "keyed", "--client", driver.client)...)
}

func TestDriverTestReportsEachRuleAsJSON(t *testing.T) {
	driver := writeScript(t, filepath.Join(t.TempDir(), "driver"), "echo hello")
	var report conformance.Report
	o := expect(t, 1, "hello", "driver", "test", "exec:"+driver, "--json")
	if err := json.Unmarshal([]byte(o.stdout), &report); err != nil {
		t.Fatal(err)
	}
	ran := slices.DeleteFunc(report.Rules, func(r conformance.Result) bool { return r.Status == conformance.Skipped })
	if report.Passed || len(ran) != 1 || ran[0].Name != "valid-lines" || ran[0].Status != conformance.Fail {
		t.Errorf("%+v", ran)
	}
}

// With acks=0, a library may still hold a record that it has reported as sent.
func TestAProducersDriverGetsTimeToSendWhatItHolds(t *testing.T) {
	driver := newOwnDriver(t, `%s; sleep 0.3; echo >>"$0.ends"`)
	file := scenario(t, fmt.Sprintf("claim: {order: key}\nduration: 300ms\nproducers: {count: 1, client: %q}",
		driver.client))
	expect(t, 0, "PASS", embedded(t, "run", file)...)
	// The check before the run kills its driver, so only the run's own can have come to its end.
	if ends, _ := os.ReadFile(driver.path + ".ends"); len(ends) != 1 {
		t.Errorf("the driver came to its end %d times", len(ends))
	}
}
