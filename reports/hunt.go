package reports

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/history"
)

// Hunt is the record of a hunt. Its JSON form is hunt.json.
type Hunt struct {
	Version  int    `json:"version"`
	Scenario string `json:"scenario"`
	// Source is the scenario's file or name as it was given, in Directory. Flags choose the same cluster and clients.
	Source    string        `json:"source,omitempty"`
	Directory string        `json:"directory,omitempty"`
	Flags     []string      `json:"flags,omitempty"`
	Claim     history.Claim `json:"claim,omitzero"`
	Cluster   string        `json:"cluster"`
	// Host is what the runs recorded of the cluster.
	Host    history.Cluster `json:"host,omitzero"`
	Seed    int64           `json:"seed"`
	Started time.Time       `json:"started,omitzero"`
	Seconds float64         `json:"seconds"`
	// Runs leaves out those that the end of the time cut short.
	Runs         int `json:"runs"`
	Passed       int `json:"passed"`
	Inconclusive int `json:"inconclusive"`
	Errors       int `json:"errors"`
	// Acked counts the records that all runs had acknowledged.
	Acked  int64 `json:"acked"`
	States int   `json:"states"`
	// LastNewState is the last run, counted from 1, that reached a state which none before it had.
	LastNewState int `json:"last_new_state"`
	// Faults is sorted by kind.
	Faults []HuntedFault `json:"faults"`
	// Risks are those of the first run that had any.
	Risks    []checker.Risk `json:"risks,omitempty"`
	Findings []*Finding     `json:"findings"`
	Problems []*Problem     `json:"problems"`
	// Finished is false while the hunt goes on, and if an error ended it. Error is then that one.
	Finished bool   `json:"finished"`
	Error    string `json:"error,omitempty"`
	// Connection holds the flags that reach an external cluster, without its password. A run folder never gives them.
	Connection []string `json:"-"`
}

// HuntedFault sums up one kind of fault over a hunt's runs.
type HuntedFault struct {
	Kind string `json:"kind"`
	// Runs counts those that planned it. The other fields add up those of [checker.Fault].
	Runs     int   `json:"runs"`
	Fired    int   `json:"fired"`
	Landings int   `json:"landings"`
	Exposed  int64 `json:"exposed"`
}

// Finding is the first run with a set of anomalies that no earlier finding covers.
type Finding struct {
	Anomalies []string `json:"anomalies"`
	// Client is the one that showed it, if the hunt has several.
	Client string `json:"client,omitempty"`
	// Unconfirmed says that it showed on the embedded cluster, which may answer a client otherwise than Kafka does.
	Unconfirmed bool `json:"unconfirmed,omitempty"`
	// Dir is its run folder, within the hunt's.
	Dir     string  `json:"dir"`
	Seconds float64 `json:"seconds"`
	// Runs counts those that found the same.
	Runs int `json:"runs"`
	// Result is nil if the run cannot be read.
	Result *checker.Result `json:"-"`
}

// Title gives its anomalies, and its client if it has one.
func (f *Finding) Title() string { return joined(" with ", strings.Join(f.Anomalies, ", "), f.Client) }

// Problem is something that went wrong in a hunt's run and is no anomaly, such as a broker that died unasked.
type Problem struct {
	// Summary describes its first occurrence.
	Summary string `json:"summary"`
	// Recovered says that it was an incident, after which the run went on.
	Recovered bool `json:"mended"`
	// Dirs are the folders of the first runs that had it, within the hunt's.
	Dirs []string `json:"dirs"`
	Runs int      `json:"runs"`
	// Fingerprint is the same for two occurrences of one problem.
	Fingerprint string `json:"-"`
}

// Verdict is a violation for a finding, else [Errored] after an error, else inconclusive after a problem, if no run
// passed, or if the hunt has not finished.
func (h *Hunt) Verdict() string {
	switch {
	case len(h.Findings) > 0:
		return checker.Violation
	case h.Errors > 0 || h.Error != "":
		return Errored
	case !h.Finished, h.Passed == 0, slices.ContainsFunc(h.Problems, func(p *Problem) bool { return !p.Recovered }):
		return checker.Inconclusive
	}
	return checker.Pass
}

// Headline is the verdict as a sign and a word or two.
func (h *Hunt) Headline() string { return h.badge().Sign + " " + h.badge().Word }

func (h *Hunt) badge() badge {
	b := verdictBadge(h.Verdict())
	switch verdict := h.Verdict(); {
	case verdict == checker.Violation:
		b.Word = "FOUND"
	case verdict == Errored:
		b = errored.badge()
		b.Word = "ERROR"
	case verdict == checker.Pass:
		b.Word = "NOTHING FOUND"
	case !h.Finished:
		b.Word = "NOT FINISHED"
	case h.Passed == 0:
		b.Word = "NO RUN PASSED"
	}
	return b
}

// ReadHunt reads the hunt.json in dir. If there is none, the error matches [fs.ErrNotExist].
func ReadHunt(dir string) (*Hunt, error) {
	h := &Hunt{Finished: true} // for a file that does not say
	data, err := readRecord(dir, huntFile)
	if err == nil {
		err = json.Unmarshal(data, h)
	}
	noFolder := func(p *Problem) bool { return p == nil || len(p.Dirs) == 0 }
	switch {
	case err != nil:
		return nil, fmt.Errorf("read the %s of %s: %w", huntFile, dir, err)
	case h.Version != 1 || h.Findings == nil || slices.Contains(h.Findings, nil) ||
		slices.ContainsFunc(h.Problems, noFolder):
		return nil, fmt.Errorf("the %s of %s is not one that this Ordeal reads", huntFile, dir)
	}
	return h, nil
}

// RewriteHunt writes index.html into a hunt's folder, or replaces it as [RewriteRun] would.
func RewriteHunt(dir string, h *Hunt) error {
	return replaceAll(dir, []file{{indexFile, func(w io.Writer) error { return huntPage(dir, h).write(w) }}})
}
