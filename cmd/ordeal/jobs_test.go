package main

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/ordeal-harness/ordeal/reports"
)

func TestJobsChangeNoVerdictPlanOrFolder(t *testing.T) {
	const brief = "name: same\nclaim: {delivery: exactly-once, order: key}\nduration: 400ms\n"
	const unsafe = brief + "producers: {config: {enable.idempotence: false}}\n"
	files := []string{
		scenario(t, unsafe+"faults: [{kind: drop-ack, target: all}]\n"+
			"expect: {verdict: violation, anomalies: [duplicate-write]}"),
		scenario(t, "name: same\nclaim: {order: key}\nduration: 400ms\nfaults: [{kind: kill, for: 100ms}]"),
		scenario(t, "name: same\nclaim: {order: key}\nduration: 400ms\nfaults: [{kind: move-leader}]"),
	}
	describe := func(jobs string) (text string) {
		dir := t.TempDir()
		args := append([]string{"verify", "--cluster", "embedded", "--seed", "7", "--jobs", jobs, "--out", dir},
			files...)
		expect(t, 0, "3 runs ended as expected", args...)
		data, _ := os.ReadFile(filepath.Join(dir, "suite.json"))
		suite, err := reports.ReadSuiteJSON(data)
		if err != nil {
			t.Fatal(err)
		}
		for _, e := range suite.Entries {
			plan, err := os.ReadFile(filepath.Join(dir, e.Dir, "plan.json"))
			if err != nil {
				t.Fatal(err)
			}
			text += fmt.Sprintln(e.Dir, e.Result.Verdict, string(plan))
		}
		return text
	}
	if one, three := describe("1"), describe("3"); one != three {
		t.Errorf("one job gives\n%s\nand three give\n%s", one, three)
	}
	expect(t, 2, "--jobs must be 1 or more", embedded(t, "verify", "--jobs", "0")...)
}
