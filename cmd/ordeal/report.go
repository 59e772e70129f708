package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/ordeal-harness/ordeal/internal/usecase/archive"
	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
	"github.com/ordeal-harness/ordeal/internal/usecase/hunt"
	"github.com/ordeal-harness/ordeal/internal/usecase/run"
	"github.com/ordeal-harness/ordeal/internal/usecase/suite"
	"github.com/ordeal-harness/ordeal/reports"
)

func (a *app) report() *cobra.Command {
	var merge bool
	c := &cobra.Command{
		Use:   "report DIR",
		Short: "Write the reports of a run, an audit, a hunt, a suite or many nights again",
		Long: "DIR is the folder of a run, an audit, a hunt or a suite, or one that holds suites.\n" +
			"Shards are merged, and earlier suites give the trends.\n" +
			"For suites it exits as verify would, and for a hunt as that did.\n" +
			"For an audit it exits 1 after a violation, and for one run 0.\n" +
			"A missing shard or a damaged folder turns 0 into 3.",
		Args: cobra.ExactArgs(1),
		RunE: func(c *cobra.Command, args []string) error {
			switch dir := args[0]; {
			case archive.IsAudit(dir):
				return a.reportAudit(c.Context(), dir)
			case archive.IsHunt(dir):
				return a.reportHunt(c.Context(), dir)
			case archive.IsRun(dir):
				return a.reportRun(c.Context(), dir)
			case merge:
				return a.reportSuites(c.Context(), dir, archive.Merge)
			}
			return a.reportSuites(c.Context(), args[0], archive.Rewrite)
		},
	}
	c.Flags().BoolVar(&merge, "merge", false,
		"count every suite in DIR, as for the jobs of one CI run, and take none for an earlier night")
	return c
}

func (a *app) reportRun(ctx context.Context, dir string) error {
	var stored archive.Run
	err := interruptible(ctx, func() (err error) {
		stored, err = archive.RewriteRun(dir)
		return err
	})
	if ctx.Err() != nil || stored.Result == nil {
		return err
	}
	if stored.Damage != nil {
		text := fmt.Sprintf("The folder is damaged: %v. No report that it had was replaced.", stored.Damage)
		err = errors.Join(err, a.verdictWith(stored.Result, "", "damaged", stored.Damage.Error(), text))
		a.code = exit.Inconclusive
		return err
	}
	page := run.ReportPath(dir)
	if err != nil {
		page = ""
	}
	err = errors.Join(err, a.verdict(stored.Result, page))
	a.code = exit.Pass // writing the reports of a violation is a success
	return err
}

func (a *app) reportAudit(ctx context.Context, dir string) error {
	var stored *reports.Audit
	var kept archive.Kept
	err := interruptible(ctx, func() (err error) {
		stored, kept, err = archive.RewriteAudit(dir)
		return err
	})
	if ctx.Err() != nil || stored == nil {
		return err
	}
	page := run.IndexPath(dir)
	if err != nil {
		page = ""
	}
	err = errors.Join(err, a.auditVerdict(stored, page))
	if a.code != exit.Violation {
		a.code = exit.Pass
	}
	a.noteDamage(kept)
	return err
}

func (a *app) reportHunt(ctx context.Context, dir string) error {
	var stored *reports.Hunt
	var kept archive.Kept
	err := interruptible(ctx, func() (err error) {
		stored, kept, err = archive.RewriteHunt(dir)
		return err
	})
	if ctx.Err() != nil || stored == nil {
		return err
	}
	summary := (*hunt.Summary)(stored)
	a.code = summary.ExitCode()
	a.noteDamage(kept)
	return errors.Join(err, a.answer(summary, summary.Text(dir)))
}

func (a *app) noteDamage(kept archive.Kept) {
	if kept.Damage == nil {
		return
	}
	a.console.Note(fmt.Sprintf("A run's folder is damaged, and its reports were not replaced: %v", kept.Damage))
	if a.code == exit.Pass {
		a.code = exit.Inconclusive
	}
}

func (a *app) reportSuites(ctx context.Context, dir string, rewrite func(string) (reports.Suite, error)) error {
	var merged reports.Suite
	err := interruptible(ctx, func() (err error) {
		merged, err = rewrite(dir)
		return err
	})
	if ctx.Err() != nil || err != nil && len(merged.Entries) == 0 {
		return err
	}
	if err != nil {
		dir = "" // its page was not written
	}
	for _, e := range merged.Entries {
		failed := e.Status == reports.Unexpected || e.Status == reports.Errored && !e.NotRun()
		if failed && !a.json {
			a.printEntry(e)
		}
	}
	a.code = suite.ExitCode(merged)
	return errors.Join(err, a.totals(merged, dir))
}
