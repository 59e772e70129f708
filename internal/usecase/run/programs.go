package run

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/ordeal-harness/ordeal/scenarios"
	"github.com/ordeal-harness/ordeal/workloads"
)

// programs is the one list of all that a scenario can execute, other than Ordeal's own drivers.
func programs(s *scenarios.Scenario) []workloads.Program {
	all := s.Workload.Programs()
	for _, command := range s.Workload.DriverCommands() {
		all = append(all, workloads.Program{Role: "a driver", Command: command})
	}
	for _, fault := range s.Faults {
		for _, program := range fault.Programs() {
			all = append(all, workloads.Program{Role: "a fault", Command: program.Run})
			if len(program.Repair) > 0 {
				all = append(all, workloads.Program{Role: "its repair", Command: program.Repair})
			}
		}
	}
	return all
}

// NeedsTools says whether a job runs anything besides Ordeal and Kafka: a program, or a client library's driver.
func (j *Job) NeedsTools() bool {
	return len(programs(j.Scenario)) > 0 || len(j.Scenario.Workload.DriverUses()) > 0
}

// describePrograms returns a line for each of a scenario's programs. Quoting keeps their text from
// acting on a terminal.
func describePrograms(s *scenarios.Scenario) []string {
	var lines []string
	for _, program := range programs(s) {
		line := fmt.Sprintf("%s: %q", program.Role, program.Command)
		if program.Image != "" {
			line += fmt.Sprintf(" in the image %q", program.Image)
		}
		for _, name := range slices.Sorted(maps.Keys(program.Env)) {
			line += fmt.Sprintf(", with %q", name+"="+program.Env[name])
		}
		lines = append(lines, line)
	}
	return lines
}

// UntrustedPrograms describes a scenario's programs if its file is in a run folder, which anybody
// may have written. A file anywhere else is the user's own.
func UntrustedPrograms(path string, s *scenarios.Scenario) []string {
	target, err := filepath.EvalSymlinks(path)
	if err != nil || !isBesidePlan(path) && !isBesidePlan(target) {
		return nil
	}
	return describePrograms(s)
}

func isBesidePlan(file string) bool {
	_, err := os.Stat(filepath.Join(filepath.Dir(file), planFile))
	return err == nil
}

// Directory returns the working directory if a scenario runs programs from it, and else "".
func Directory(s *scenarios.Scenario) string {
	if !slices.ContainsFunc(programs(s), func(p workloads.Program) bool { return p.Image == "" }) {
		return ""
	}
	dir, _ := os.Getwd() // one that has been removed holds no program
	return dir
}
