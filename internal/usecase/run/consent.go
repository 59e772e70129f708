package run

import (
	"fmt"
	"strings"
)

// maxTimesShown bounds the firings of one fault that the question lists.
const maxTimesShown = 8

// Consent asks the user before jobs use a shared cluster, or run the untrusted programs that a run
// folder names. A job that lacks a variable is refused first, so that nobody agrees in vain.
func (r Request) Consent(untrusted []string, jobs ...*Job) error {
	var shared []*Job
	for _, job := range jobs {
		if _, err := job.secrets(nil); err != nil {
			return err
		}
		if job.Host.Shared() {
			shared = append(shared, job)
		}
	}

	var lines []string
	if len(untrusted) > 0 {
		lines = append(lines, "This comes from a run folder, and would run these programs as you:")
		lines = append(lines, "  "+strings.Join(untrusted, "\n  "))
	}
	if len(shared) > 0 {
		const heading = "On the cluster at %s, Ordeal would make these, delete them afterwards, and change no setting:"
		lines = append(lines, fmt.Sprintf(heading, shared[0].Host.Remote))
	}
	for _, job := range shared {
		lines = append(lines, "  "+strings.Join(job.intent(), "\n    "))
	}
	if len(lines) == 0 {
		return nil
	}
	return r.Confirm(strings.Join(lines, "\n"))
}

// intent says what a job would do to a shared cluster, a line for each thing.
func (j *Job) intent() []string {
	s := j.Scenario
	rate, recordSize := s.Workload.Throughput()
	lines := []string{fmt.Sprintf(
		"%s: topics %q with %d partitions, and groups named after the first; for %s, %s records a second of %s bytes",
		s.Name, s.Workload.Topics(topicPrefix+"RANDOM"), s.Topic.Partitions,
		s.Duration, rate, recordSize,
	)}
	if _, groups := s.Workload.FixedNames(); len(groups) > 0 {
		lines = append(lines, fmt.Sprintf("the groups %q; nothing runs if one of these names is in use", groups))
	}
	for _, f := range j.plan.Faults {
		switch {
		case f.LeftOut != "":
		case len(f.Programs()) > 0:
			lines = append(lines, fmt.Sprintf("%s, for the %s broker, at %v", f.Kind, f.Target, f.Times))
		default:
			times := f.Times[:min(len(f.Times), maxTimesShown)]
			lines = append(lines, fmt.Sprintf("%s, to Ordeal's own clients only, at %v", f.Kind, times))
		}
	}
	return append(lines, describePrograms(s)...)
}
