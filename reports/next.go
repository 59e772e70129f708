package reports

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/shell"
)

// storedPlan is what a page needs of plan.json.
type storedPlan struct {
	Scenario  string `json:"scenario"`
	Seed      int64  `json:"seed"`
	Directory string `json:"directory"`
	// Doubts are reasons against a pass that the scenario lacks, as an audit's are.
	Doubts []string `json:"doubts"`
}

// readPlan returns nil unless dir holds the plan of this run, as the folder of `check --out` does not.
func readPlan(dir string, r *checker.Result) *storedPlan {
	var plan storedPlan
	text, err := os.ReadFile(filepath.Join(dir, "plan.json"))
	if err != nil || json.Unmarshal(text, &plan) != nil || plan.Scenario != r.Scenario || plan.Seed != r.Seed {
		return nil
	}
	return &plan
}

// adviser finds the next steps for a run's reader. Its commands are typed in the run's folder.
type adviser struct {
	*checker.Result
	// plan is nil if the folder cannot be run again.
	plan  *storedPlan
	files []link
	steps []nextStep
}

func nextSteps(r *checker.Result, x *explanationView, plan *storedPlan, files []link) []nextStep {
	a := adviser{Result: r, plan: plan, files: files}
	switch r.Verdict {
	case checker.Violation:
		a.afterViolation(x)
	case checker.Pass:
		a.afterPass()
	default:
		a.afterNoVerdict()
	}
	return a.steps
}

func (a *adviser) has(name string) bool {
	return slices.ContainsFunc(a.files, func(l link) bool { return l.Name == name })
}

// read adds a command that only reads the history.
func (a *adviser) read(why, command string, flags ...string) {
	path := "."
	if !a.has("history.ordeal") {
		path = "HISTORY"
		why += " HISTORY is the history that was checked."
	}
	a.steps = append(a.steps, nextStep{why, escape(shell.Ordeal("", command, path, flags...))})
}

// run adds a command that needs a cluster. The address of the user's own is never taken from a folder.
func (a *adviser) run(why, command, path string, flags ...string) {
	why += when(a.Cluster.Shared, " Add --bootstrap and your cluster's other flags.")
	line := escape(shell.Ordeal(a.plan.Directory, command, path, flags...))
	if a.plan.Directory != "" { // the reader stays in the folder, for the next command
		line = "(" + line + ")"
	}
	a.steps = append(a.steps, nextStep{why, line})
}

// replay repeats the plan, which keeps its doubts.
func (a *adviser) replay(first string) {
	a.run(joined(" ", first, "Run it again from this folder, with the same plan though not the same timing."),
		"replay", ".")
}

// change tries a remedy. A changed scenario lacks its plan's doubts, and so might falsely pass if there are any.
func (a *adviser) change(remedy string, inScenario bool) {
	if !inScenario || len(a.plan.Doubts) > 0 || !a.has("scenario.yaml") {
		a.replay(remedy)
		return
	}
	a.replay("See whether it ends the same way.")
	a.run(remedy+" Make that change in a copy of scenario.yaml, named changed.yaml, and run it with the same seed.",
		"run", "changed.yaml", a.Rerun...)
}

func (a *adviser) recordAnew(remedy string) {
	why := remedy + " Then record a new history, and check it."
	a.steps = append(a.steps, nextStep{why, "ordeal check NEW-HISTORY"})
}

func (a *adviser) afterViolation(x *explanationView) {
	switch {
	case x == nil:
	case x.example.State != nil:
		a.read("Follow the key's records through the run.", "explain", "--key", x.example.State.Key)
	case len(x.records) > 0:
		a.read("Follow the example's record, or any other, through the run.",
			"explain", "--record", fmt.Sprint(x.records[0].first().ID))
	}
	switch {
	case a.plan == nil:
		a.recordAnew("Change the clients.")
	case x == nil || x.Advice == "":
		a.replay("")
		a.run("Cut the run down to the few faults that still break the claim.", "shrink", ".")
	case x.example.Cause != nil:
		a.replay("Change the service. " + x.Advice)
	default:
		a.change(x.Advice, true)
	}
}

func (a *adviser) afterPass() {
	if a.plan == nil {
		a.read("Follow any record through the history.", "explain", "--record", "ID")
		if slices.ContainsFunc(a.Checks, func(c checker.Check) bool { return c.Examined < c.Of }) {
			a.read("Check all of the history, where this took a sample.", "check", "--thorough")
		}
		return
	}
	a.replay("")
	if !a.Cluster.Replicates {
		a.run("Try the same plan on real Kafka, where brokers can fail over.", "replay", ".", "--cluster", "docker")
	}
	if a.has("scenario.yaml") {
		a.run("One run tries one plan. Try other faults, timings and loads against the same claim.",
			"hunt", "scenario.yaml", append(without(a.Rerun, "--seed"), "--for", "10m")...)
	}
}

// without drops a flag and its value.
func without(flags []string, flag string) []string {
	if i := slices.Index(flags, flag); i >= 0 && i+1 < len(flags) {
		return slices.Concat(flags[:i], flags[i+2:])
	}
	return slices.Clone(flags)
}

func (a *adviser) afterNoVerdict() {
	remedy, inScenario := remedyOf(a.Result)
	remedy = cmp.Or(remedy, "Deal with the reasons that this page gives.")
	if a.plan == nil {
		a.recordAnew(remedy)
	} else {
		a.change(remedy, inScenario)
	}
}

// remedyOf says what would give a run a verdict, and whether that is a change to its scenario. A problem that ended the
// run comes first, since all else that it lacks may follow from that. It returns "" if it can add nothing to the
// reasons.
func remedyOf(r *checker.Result) (remedy string, inScenario bool) {
	for _, p := range r.Problems {
		if remedy := map[string]string{
			history.ProblemInterrupted:  "Let the run go to its end.",
			history.ProblemHarness:      "Fix the error that stopped the run.",
			history.ProblemNodeDied:     "Find in the node's log why it died, unless the reason says that.",
			history.ProblemFaultFailed:  "Fix what kept the fault from being carried out.",
			history.ProblemNotRecovered: "Find in the nodes' logs why the cluster did not recover.",
			history.ProblemNotDrained:   "Find in the logs why the clients did not finish their work.",
			history.ProblemIncomplete:   "Record what the history lacks.",
		}[p.Code]; remedy != "" {
			return remedy, false
		}
	}
	idle := func(f checker.Fault) bool { return f.LeftOut == "" && f.Exposed == 0 }
	tried := func(f checker.Fault) bool { return f.LeftOut == "" }
	switch {
	case 2*r.Counts.Acked < r.Counts.Sent && len(r.SendErrors) > 0:
		return "Fix the error that most sends ended with.", true
	case len(r.Risks) > 0:
		return "Change the settings that leave a risk open, or have the claim allow the anomaly.", len(r.Clients) == 0
	case len(r.Faults) > 0 && !slices.ContainsFunc(r.Faults, tried):
		return "Use a cluster that can make the faults, with --cluster.", false
	case slices.ContainsFunc(r.Faults, idle):
		return "Time or aim each fault so that it lands while records are in flight.", true
	case slices.ContainsFunc(r.Anomalies, func(a checker.Anomaly) bool { return !a.Allowed && !r.Breaks(a) }):
		return "Have a consumer read every partition to its end.", false
	}
	return "", len(r.Problems) == 0
}
