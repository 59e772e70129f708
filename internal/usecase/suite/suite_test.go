package suite

import (
	"errors"
	"slices"
	"testing"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
	"github.com/ordeal-harness/ordeal/reports"
)

func TestOnlyAnUnexpectedViolationOutranksAnError(t *testing.T) {
	for _, c := range []struct {
		expected, got string
		code          int
	}{
		{checker.Pass, checker.Violation, exit.Violation},
		{checker.Inconclusive, checker.Violation, exit.Violation},
		{checker.Violation, checker.Violation, exit.Broken},
		{checker.Pass, checker.Inconclusive, exit.Broken},
		{checker.Pass, checker.Pass, exit.Broken},
	} {
		e := reports.Entry{Result: &checker.Result{Verdict: c.got}}
		MarkFailed(&e, c.expected, "the disk is full")
		if code := ExitCode(reports.Suite{Entries: []reports.Entry{e}}); code != c.code {
			t.Errorf("%+v exits %d", c, code)
		}
	}
}

// If an update waited for the first write, which ends only after them all, the test would hang.
func TestRunsDoNotWaitForTheirReports(t *testing.T) {
	began, release := make(chan struct{}, 2), make(chan struct{})
	var written []int64
	w := startWriter(func(s reports.Suite) error {
		began <- struct{}{}
		<-release
		written = append(written, s.Seed)
		return nil
	})
	w.update(reports.Suite{Seed: 1})
	<-began
	for seed := range int64(149) {
		w.update(reports.Suite{Seed: seed + 2})
	}
	close(release)
	if err := w.close(); err != nil || !slices.Equal(written, []int64{1, 150}) {
		t.Errorf("it wrote the states %v, and returned %v", written, err)
	}
}

func TestAWriteThatFailsEndsTheSuite(t *testing.T) {
	full := errors.New("no space left on device")
	w := startWriter(func(reports.Suite) error { return full })
	w.update(reports.Suite{})
	<-w.done
	if w.update(reports.Suite{}) || !errors.Is(w.close(), full) {
		t.Error("the suite goes on")
	}
}
