package audit

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/history"
)

// Report is what an audit adds to a result. Its JSON form is audit.json.
type Report struct {
	Version int    `json:"version"`
	Client  string `json:"client"`
	// Imitated says why the built-in client stood in for the library, if it did.
	Imitated   string    `json:"imitated,omitempty"`
	Assumed    []string  `json:"assumed"`
	Rules      []string  `json:"rules"`
	Honoured   []Setting `json:"honoured"`
	Ignored    []Setting `json:"ignored"`
	Unmodelled []Setting `json:"unmodelled"`
	Held       Held      `json:"held"`
	Change     []Change  `json:"change"`
	Proof      *Proof    `json:"proof,omitempty"`
}

// Setting is a property of a file, and what became of it.
type Setting struct {
	Role string `json:"role"`
	Name string `json:"name"`
	// Value is given only for one that is honoured, as the run has it.
	Value string `json:"value,omitempty"`
	// Why and Matters are given only for one that cannot be modelled.
	Why     string `json:"why,omitempty"`
	Matters bool   `json:"matters,omitempty"`
	impact  impact
}

// Proof is the run with the change.
type Proof struct {
	Verdict   string   `json:"verdict"`
	Anomalies []string `json:"anomalies"`
	Reasons   []string `json:"reasons,omitempty"`
	Dir       string   `json:"dir"`
}

// newReport holds all that is known before a run. Its lists are never nil, so that the JSON has no null.
func (a *Audit) newReport() Report {
	r := Report{
		Version: 1, Client: string(a.model.client), Assumed: a.assumptions(),
		Rules:    append([]string{}, a.model.rules...),
		Honoured: []Setting{}, Ignored: []Setting{}, Unmodelled: []Setting{}, Change: []Change{},
	}
	for _, file := range a.model.files {
		honoured, ignored, unmodelled := file.settings()
		r.Honoured = append(r.Honoured, honoured...)
		r.Ignored = append(r.Ignored, ignored...)
		ofEarlierFiles := r.Unmodelled // One file may serve both roles.
		for _, s := range unmodelled {
			if !slices.ContainsFunc(ofEarlierFiles, func(earlier Setting) bool { return earlier.Name == s.Name }) {
				s.Matters = a.matters(s, a.Claim)
				r.Unmodelled = append(r.Unmodelled, s)
			}
		}
	}
	return r
}

// matters reports whether a property that cannot be modelled keeps a claim from passing.
func (a *Audit) matters(s Setting, c history.Claim) bool {
	ignored := slices.ContainsFunc(a.Ignore, func(name string) bool { return strings.EqualFold(name, s.Name) })
	return s.impact.mayBreak(c) && !ignored
}

// assumptions lists what the user has not said, each with the flag that says it.
func (a *Audit) assumptions() (all []string) {
	m := a.model
	assume := func(unsaid bool, format string, args ...any) {
		if unsaid {
			all = append(all, fmt.Sprintf(format, args...))
		}
	}
	assume(a.Client == "", "the library is %s (--client)", m.client)
	assume(a.Replicas == 0 && m.topic.value(replicas) == "", "the topic has 3 replicas (--replicas)")
	assume(m.topic.value(minISR) == "", "min.insync.replicas is %d (--topic)", m.minISR)
	assume(m.topic.value(unclean) == "", "there is no unclean election (--topic)")
	assume(!a.AddPartitions,
		"the topic keeps its %d partitions, and the group has offsets in all (--add-partitions)", m.partitions)
	assume(!a.Keyless, "records have their entity as their key (--keyless)")
	assume(a.Processing == "", "records are processed inside the poll loop (--processing)")
	assume(a.Commit == "" && m.commit != auto, "the service commits after processing (--commit)")
	assume(!a.Deduplicate, "it does not drop duplicates (--deduplicate)")
	assume(true, "a send that fails is not taken for a success; time-outs are shortened, so that a run takes seconds")
	return all
}

func (r *Report) save(dir string) error {
	text, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, reportFile), append(text, '\n'), 0o666)
}
