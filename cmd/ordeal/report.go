package main

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/ordeal-harness/ordeal/internal/usecase/archive"
	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
	"github.com/ordeal-harness/ordeal/internal/usecase/suite"
	"github.com/ordeal-harness/ordeal/internal/util/console"
	"github.com/ordeal-harness/ordeal/reports"
)

func (a *app) report() *cobra.Command {
	return &cobra.Command{
		Use: "report DIR", Short: "Write the reports of a run, a suite, its shards or many nights again",
		Long: "DIR is a run's folder, a suite's, or one that holds suites.\n" +
			"Shards are merged, and earlier suites give the trends.\n" +
			"For suites it exits as verify would, and for one run 0.\n" +
			"A missing shard or a damaged folder turns 0 into 3.",
		Args: cobra.ExactArgs(1),
		RunE: func(c *cobra.Command, args []string) error {
			var show func() error
			if err := interruptible(c.Context(), func() error {
				if dir := args[0]; archive.IsRun(dir) {
					r, err := archive.RewriteRun(dir)
					show = func() error { return errors.Join(err, a.showRun(r, dir, err == nil)) }
				} else {
					s, err := archive.Rewrite(dir)
					show = func() error { return errors.Join(err, a.showSuite(s, dir, err == nil)) }
				}
				return nil
			}); err != nil {
				return err
			}
			return show()
		},
	}
}

func (a *app) showRun(r archive.Run, dir string, written bool) error {
	if r.Result == nil {
		return nil
	}
	if r.Damage != nil {
		defer func() { a.code = exit.Inconclusive }()
		text := fmt.Sprintf("The folder is damaged: %v. No report that it had was replaced.", r.Damage)
		return a.verdictWith(r.Result, "", "damaged", r.Damage.Error(), text)
	}
	defer func() { a.code = exit.Pass }()
	if !written {
		return a.verdict(r.Result, "")
	}
	return a.verdict(r.Result, filepath.Join(dir, "report.html"))
}

func (a *app) showSuite(s reports.Suite, dir string, written bool) error {
	if !written {
		if dir = ""; len(s.Entries) == 0 {
			return nil
		}
	}
	for _, e := range s.Entries {
		if !a.json && (e.Status == reports.Unexpected || e.Status == reports.Errored && !e.NotRun()) {
			_ = reports.WriteEntry(a.stdout, e, console.Color(a.stdout)) // the totals meet the same error
		}
	}
	a.code = suite.ExitCode(s)
	return a.totals(s, dir)
}
