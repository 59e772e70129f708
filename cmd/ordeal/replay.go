package main

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ordeal-harness/ordeal/internal/usecase/run"
)

// replayed is the field "replay" of the JSON document.
type replayed struct {
	Before   []string `json:"before"`
	Again    []string `json:"again"`
	CameBack bool     `json:"came_back"`
}

func (a *app) replay() *cobra.Command {
	var f runFlags
	c := &cobra.Command{
		Use:   "replay RUN",
		Short: "Run a run folder's plan again, and say whether its anomaly came back",
		Long: "The plan fixes the faults and their times, not the timing of brokers.\n" +
			"The exit code is the new run's verdict.",
		Args: cobra.ExactArgs(1),
		RunE: func(c *cobra.Command, args []string) error {
			stored, err := run.Open(args[0])
			if err != nil {
				return err
			}
			job, err := f.StoredJob(c.Context(), stored)
			if err != nil {
				return err
			}
			result, dir, err := f.RunOnce(c.Context(), job, f.out)
			if result == nil {
				return err
			}
			outcome := compareViolations(run.Violations(stored.Result), run.Violations(result))
			return errors.Join(err, a.verdictWith(result, run.ReportPath(dir), "replay", outcome, outcome.text()))
		},
	}
	a.addStoredRunFlags(c, &f, "the new run's folder")
	return c
}

func compareViolations(before, now []string) replayed {
	again := slices.DeleteFunc(now, func(kind string) bool { return !slices.Contains(before, kind) })
	return replayed{Before: before, Again: again, CameBack: len(again) > 0}
}

func (r replayed) text() string {
	switch {
	case r.CameBack:
		return strings.Join(r.Again, ", ") + " came back."
	case len(r.Before) == 0:
		return "The stored run had no violation to come back."
	}
	return strings.Join(r.Before, ", ") + " did not come back. " +
		"A plan does not fix the timing of brokers, so one run does not show that it is gone."
}
