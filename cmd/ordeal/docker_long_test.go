//go:build long

package main

import (
	"testing"
)

// All but the first fault and the last find their broker dead already.
func TestAFaultThatMissesOnRealKafkaIsInconclusive(t *testing.T) {
	daemon(t)
	file := scenario(t, `
claim: {order: key}
duration: 3s
faults:
  - {kind: kill, target: 2, at: 0s, for: 6s}
  - {kind: kill, target: 2, at: 2s, for: 1s}
  - {kind: isolate, target: 2, at: 2s, for: 1s}
  - {kind: cut-clients, target: 2, at: 2s, for: 1s}
  - {kind: pause, target: all, at: 2s, for: 500ms}`)
	o := expect(t, 3, "was down already", onDocker(t, "run", file, "--json")...)
	for i, fault := range o.result(t).Faults {
		if fault.Landed != (i == 0 || i == 4) {
			t.Errorf("%+v", fault)
		}
	}
}

// Neither padding, nor a flush setting that the topic overrules, nor an earlier kill saves the records.
func TestAPowerLossFindsTheUnflushedRecords(t *testing.T) {
	daemon(t)
	file := scenario(t, `
claim: {order: key}
duration: 4s
cluster: {brokers: 1, config: {log.flush.interval.messages: 1}}
topic: {config: {preallocate: true, segment.bytes: 10485760, flush.messages: 9223372036854775807}}
faults: [{kind: kill, target: 1, at: 1s, for: 3s}, {kind: power-loss, target: 1, at: 3s}]`)
	expect(t, 1, "lost-write", onDocker(t, "run", file)...)
}

func TestABrokerThatCannotStartShowsItsLog(t *testing.T) {
	daemon(t)
	file := scenario(t, "claim: {order: key}\ncluster: {config: {num.io.threads: many}}")
	expect(t, 4, "Invalid value many", onDocker(t, "run", file)...)
}

func TestAnInterruptLeavesAHistoryAndNothingElse(t *testing.T) {
	api := daemon(t)
	o, dir := during(t, func(interrupt func()) {
		for _, c := range running(t, api) {
			for _, port := range c.Ports {
				if port.PublicPort != 0 {
					t.Errorf("%s publishes a port on %s", c.Names[0], port.IP)
				}
			}
		}
		interrupt()
	})
	if o.code != 130 {
		t.Errorf("%+v", o)
	}
	expect(t, 3, "interrupted", "check", dir)
}
