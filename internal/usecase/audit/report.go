package audit

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"github.com/ordeal-harness/ordeal/drivers"
)

// Report is what an audit adds to a result. Its JSON form is audit.json.
type Report struct {
	Version int `json:"version"`
	// Command makes the audit again, and Files has the path of each role's file as it was given. Here and below,
	// the role of a further file has its number, as in "producer 2". Client lists the libraries.
	Command string            `json:"command"`
	Files   map[string]string `json:"files"`
	Client  string            `json:"client"`
	// Imitated says why the built-in client stood in for the library, if it did, in one role or both.
	Imitated string `json:"imitated,omitempty"`
	// Ran names the client that each role had in the run.
	Ran map[string]drivers.Client `json:"ran"`
	// Frameworks names each role's, if it has one.
	Frameworks map[string]string `json:"frameworks"`
	// Warnings are about lines and flags that do not do what they seem to.
	Warnings []string `json:"warnings"`
	Assumed  []string `json:"assumed"`
	// HangsOn holds those of Assumed that decide the answer.
	HangsOn    []Dependence `json:"hangs_on"`
	Rules      []string     `json:"rules"`
	Honoured   []Setting    `json:"honoured"`
	Ignored    []Setting    `json:"ignored"`
	Unmodelled []Setting    `json:"unmodelled"`
	Held       Held         `json:"held"`
	// Rest is the answer without the properties that cannot be modelled, if any of those matters.
	Rest   *Rest    `json:"rest,omitempty"`
	Change []Change `json:"change"`
	// CommandAfter audits the changed files. It is given only if flags can say all of the change that is in no file.
	CommandAfter string `json:"command_after,omitempty"`
	Patch        *Patch `json:"patch,omitempty"`
	Proof        *Proof `json:"proof,omitempty"`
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
	// Imitated is as the report's.
	Imitated string `json:"imitated,omitempty"`
	Dir      string `json:"dir"`
}

// newReport holds all that is known before a run. Its lists are never nil, so that the JSON has no null.
func (a *Audit) newReport() Report {
	r := Report{
		Version: 1, Client: a.models.libraries(), Ran: map[string]drivers.Client{}, Frameworks: map[string]string{},
		Files: a.paths(), Warnings: []string{}, Honoured: []Setting{}, Ignored: []Setting{}, Change: []Change{},
		Rules:      append([]string{}, gather(a.models, func(m *model) []string { return m.rules })...),
		Unmodelled: a.unmodelled(),
	}
	for i, role := range []string{producer, consumer, topic} { // A model has its files in this order.
		for _, m := range a.models.each(role) {
			r.addFile(m.label(role), m.files[i])
		}
	}
	r.warn(a.models[0].removalWarnings()...)
	r.Ignored = slices.DeleteFunc(r.Ignored, func(s Setting) bool {
		return slices.ContainsFunc(r.Unmodelled, func(u Setting) bool { return u.Role == s.Role && u.Name == s.Name })
	})
	r.warn(a.models.groupWarnings()...)
	r.warn(a.idleIgnores(r.Unmodelled)...)
	r.Assumed, r.HangsOn = a.weigh(a.assumptions(r.Unmodelled))
	return r
}

func (r *Report) addFile(label string, file *values) {
	labelled := func(settings []Setting) []Setting {
		for i := range settings {
			settings[i].Role = label
		}
		return settings
	}
	honoured, ignored, _ := file.settings()
	r.Honoured = append(r.Honoured, labelled(honoured)...)
	r.Ignored = append(r.Ignored, labelled(ignored)...)
	if file.framework.Name != "" {
		r.Frameworks[label] = file.framework.Name
	}
	r.warn(file.warnings...)
}

func (r *Report) warn(warnings ...string) {
	for _, w := range warnings {
		if !slices.Contains(r.Warnings, w) {
			r.Warnings = append(r.Warnings, w)
		}
	}
}

func (r *Report) save(dir string) error {
	text, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, reportFile), append(text, '\n'), 0o666)
}
