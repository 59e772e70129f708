package run

import (
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/ordeal-harness/ordeal/nemesis"
	"github.com/ordeal-harness/ordeal/scenarios"
)

// Commands lists, a line for each, the programs of the user's choosing that a scenario runs.
func Commands(s *scenarios.Scenario) (lines []string) {
	if a := s.Workload.Application; a != nil {
		line := fmt.Sprintf("the application: %q", a.Command)
		if a.Image != "" {
			line += fmt.Sprintf(" in the image %q", a.Image)
		}
		for _, name := range slices.Sorted(maps.Keys(a.Env)) {
			line += fmt.Sprintf(", with %q", name+"="+a.Env[name])
		}
		lines = append(lines, line)
	}
	for _, f := range s.Faults {
		if len(f.Repair) > 0 {
			lines = append(lines, fmt.Sprintf("a fault: %q, and its repair: %q", f.Command, f.Repair))
		} else if f.Command != nil {
			lines = append(lines, fmt.Sprintf("a fault: %q, with no repair", f.Command))
		}
	}
	return lines
}

// Directory returns the working directory if a scenario runs programs from it, and else "".
func Directory(s *scenarios.Scenario) string {
	a := s.Workload.Application
	hasCommand := func(f nemesis.Fault) bool { return f.Command != nil }
	if (a == nil || a.Image != "") && !slices.ContainsFunc(s.Faults, hasCommand) {
		return ""
	}
	dir, _ := os.Getwd() // one that has been removed holds no program
	return dir
}

// Intent says what a job would do to an external cluster, a line for each thing.
func (j *Job) Intent() []string {
	s := j.Scenario
	_, settings := s.Workload.Describe("")
	lines := []string{fmt.Sprintf("%s: topics %q with %d partitions, and groups named after the first; for %s, %s records a second of %s bytes",
		s.Name, s.Workload.Topics(topicPrefix+"RANDOM"), s.Topic.Partitions, s.Duration, settings["producer"]["rate"], settings["producer"]["record-size"])}
	for _, f := range j.plan.Faults {
		switch {
		case f.LeftOut != "":
		case f.Command != nil:
			lines = append(lines, fmt.Sprintf("command, for the %s broker, at %v", f.Target, f.Times))
		default:
			lines = append(lines, fmt.Sprintf("%s, to Ordeal's own clients only, at %v", f.Kind, f.Times[:min(len(f.Times), 8)]))
		}
	}
	return append(lines, Commands(s)...)
}
