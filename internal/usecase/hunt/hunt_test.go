package hunt

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
	"github.com/ordeal-harness/ordeal/internal/usecase/run"
	"github.com/ordeal-harness/ordeal/reports"
	"github.com/ordeal-harness/ordeal/scenarios"
)

// recordRun records a run that had one problem, or none if that is empty.
func recordRun(t *testing.T, h *Hunt, summary *Summary, r *checker.Result, problem string, failure error) {
	t.Helper()
	dir := filepath.Join(h.Dir, "current")
	if problem != "" {
		r = withProblem(*r, problem)
	}
	err := errors.Join(
		os.Mkdir(dir, 0o777),
		h.record(summary, attempt{scenario: &scenarios.Scenario{}, dir: dir, result: r, err: failure}),
	)
	if err != nil {
		t.Fatal(err)
	}
}

func withProblem(r checker.Result, text string) *checker.Result {
	r.Problems = []checker.Problem{{Text: text}}
	return &r
}

func newHunt(t *testing.T) *Hunt {
	return &Hunt{Dir: t.TempDir(), Runner: &run.Runner{Note: func(string) {}}}
}

func kept(h *Hunt) (names []string) {
	entries, _ := os.ReadDir(h.Dir)
	for _, e := range entries {
		names = append(names, e.Name())
	}
	return names
}

func TestARunInWhichABrokerDiedIsKept(t *testing.T) {
	h := newHunt(t)
	summary := &Summary{Finished: true}
	undecided := &checker.Result{Verdict: checker.Inconclusive, Reasons: []string{"why"}}
	recordRun(t, h, summary, &checker.Result{Verdict: checker.Pass}, "", nil)
	recordRun(t, h, summary, undecided, "", nil)
	if len(kept(h)) > 0 || summary.ExitCode() != exit.Pass {
		t.Fatalf("with no problem it keeps %q and exits %d", kept(h), summary.ExitCode())
	}
	for broker := range keptPerProblem + 2 {
		death := fmt.Sprintf("broker %d died by itself with exit status 1.\nits log", broker)
		recordRun(t, h, summary, undecided, death, nil)
	}
	recordRun(t, h, summary, undecided, "the cluster did not recover", nil)
	want := []string{"problem-1-1", "problem-1-2", "problem-1-3", "problem-1-4", "problem-1-5", "problem-2-1"}
	if text := summary.Text("out"); !slices.Equal(kept(h), want) || summary.ExitCode() != exit.Inconclusive ||
		!strings.Contains(text, "in 7 of the runs, first in out/problem-1-1: broker 0 died") {
		t.Errorf("it keeps %q, exits %d and says:\n%s", kept(h), summary.ExitCode(), text)
	}
}

func TestADeathIsKeptBesideAKnownFindingAndSoIsAnIncident(t *testing.T) {
	h := newHunt(t)
	summary := &Summary{Finished: true}
	recovered := &checker.Result{Verdict: checker.Pass, Incidents: []checker.Incident{{Kind: "client-died"}}}
	recordRun(t, h, summary, recovered, "", nil)
	if summary.ExitCode() != exit.Pass {
		t.Errorf("an incident gives exit %d", summary.ExitCode())
	}
	lost := &checker.Result{Verdict: checker.Violation, Anomalies: []checker.Anomaly{{Kind: "lost-write"}}}
	for _, problem := range []string{"", "", "broker 1 died by itself"} {
		recordRun(t, h, summary, lost, problem, nil)
	}
	if want := []string{"finding-1-lost-write", "problem-1-1", "problem-2-1"}; !slices.Equal(kept(h), want) {
		t.Errorf("it keeps %q", kept(h))
	}
}

func TestAPlanIsMutatedThoughARiskKeepsItFromPassing(t *testing.T) {
	risks := []checker.Risk{{Anomaly: "duplicate-write"}}
	lucky := &checker.Result{Verdict: checker.Inconclusive, Reasons: []string{"why"}, Risks: risks}
	if !worthMutating(lucky) || worthMutating(withProblem(*lucky, "broker 1 died by itself")) ||
		worthMutating(&checker.Result{Verdict: checker.Inconclusive}) {
		t.Error("only the run that has a risk and no problem is to be mutated")
	}
}

func TestAHuntWithAnErrorDoesNotSayNothingFound(t *testing.T) {
	h := newHunt(t)
	failedRun := &Summary{}
	recordRun(t, h, failedRun, &checker.Result{Verdict: checker.Pass}, "", nil)
	recordRun(t, h, failedRun, nil, "", errors.New("no space left on device"))
	for _, summary := range []*Summary{failedRun, {Runs: 3, Passed: 3, Error: "no space left on device"}} {
		if text := summary.Text("out"); summary.ExitCode() != exit.Broken || !strings.HasPrefix(text, "! ERROR") {
			t.Errorf("exit %d:\n%s", summary.ExitCode(), text)
		}
	}
}

func TestTheSecondHuntInAFolderIsRefused(t *testing.T) {
	h := newHunt(t)
	h.Start = &run.Job{Scenario: &scenarios.Scenario{}}
	if err := errors.Join(reserve(h.Dir), os.Mkdir(filepath.Join(h.Dir, "current"), 0o777)); err != nil {
		t.Fatal(err)
	}
	if summary, err := h.Run(t.Context()); summary != nil || exit.Of(err) != exit.BadInput || len(kept(h)) != 2 {
		t.Errorf("it returns %v and %v, and leaves the first %q", summary, err, kept(h))
	}
}

func TestThePrintedCommandSurvivesAShell(t *testing.T) {
	summary := &Summary{Findings: []*reports.Finding{{Dir: "finding-1"}}, Connection: []string{"--sasl-user=a b"}}
	_, command, _ := strings.Cut(summary.Text("-it's $(echo x) `echo y`"), "next: ")
	got, err := exec.Command("sh", "-c", `ordeal() { printf '%s|' "$@"; }; `+command).Output()
	if want := "shrink|./-it's $(echo x) `echo y`/finding-1|--sasl-user=a b|"; string(got) != want || err != nil {
		t.Errorf("%s gives %s, %v", command, got, err)
	}
}
