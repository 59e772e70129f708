package run

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
)

// Check checks the history at these paths. Every error is one of bad input.
func Check(opts checker.Options, paths ...string) (*checker.Result, error) {
	reader, err := history.Open(paths...)
	if err != nil {
		return nil, exit.With(exit.BadInput, err)
	}
	defer reader.Close()
	result, err := checker.Judge(reader, opts)
	return result, exit.With(exit.BadInput, err)
}

// Violations lists the kinds of anomaly that break a result's claim. The result may be nil.
func Violations(r *checker.Result) []string {
	kinds := []string{}
	if r == nil || r.Verdict != checker.Violation {
		return kinds
	}
	for _, a := range r.Anomalies {
		if r.Breaks(a) {
			kinds = append(kinds, a.Kind)
		}
	}
	return kinds
}

// Recheck checks the history in dir again, under the claim of the result that was stored for it.
// That result may be nil.
//
// If the history is no longer the one that gave the stored result, damage says how. The result is
// then the stored one, unless only the history proves a violation. It is nil if there is neither.
func Recheck(dir string, stored *checker.Result) (result *checker.Result, damage error) {
	fresh, err := Check(optionsOf(stored), dir)
	switch {
	case err != nil:
		return stored, err
	case isTruncated(dir):
		damage = errors.New("its history is cut short")
	case stored == nil:
	case fresh.Counts.Events != stored.Counts.Events:
		damage = fmt.Errorf("its history has %d events, and had %d", fresh.Counts.Events, stored.Counts.Events)
	case stored.Verdict == checker.Violation && fresh.Verdict != checker.Violation:
		damage = fmt.Errorf("its history proved a violation, and now gives %s", fresh.Verdict)
	}
	if damage == nil || stored == nil {
		return fresh, damage
	}
	if fresh.Verdict == checker.Violation && stored.Verdict != checker.Violation {
		return fresh, damage
	}
	return stored, damage
}

// optionsOf returns the options that gave a result, which `check` may have been told.
func optionsOf(r *checker.Result) checker.Options {
	if r == nil {
		return checker.Options{}
	}
	whole := func(c checker.Check) bool { return c.Of > 0 && c.Examined >= c.Of }
	return checker.Options{
		Delivery: r.Claim.Delivery, Order: r.Claim.Order, Allow: r.Claim.Allow, Forbid: r.Claim.Forbid,
		MaxUnavailable: time.Duration(r.Claim.MaxUnavailable * 1e9),
		MaxLatency:     time.Duration(r.Claim.MaxLatency * 1e9),
		Thorough:       slices.ContainsFunc(r.Checks, whole),
	}
}

func isTruncated(dir string) bool {
	reader, err := history.Open(dir)
	if err != nil {
		return true
	}
	defer reader.Close()
	for err == nil {
		_, err = reader.Next()
	}
	return !errors.Is(err, io.EOF) || reader.Truncated()
}
