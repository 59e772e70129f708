package main

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/internal/archive"
	"github.com/ordeal-harness/ordeal/internal/exit"
	"github.com/ordeal-harness/ordeal/reports"
)

func (a *app) report() *cobra.Command {
	return &cobra.Command{
		Use: "report DIR", Short: "Write the reports of a run, a suite, its shards or many nights again", Args: cobra.ExactArgs(1),
		Long: "DIR is a run's folder, a suite's, or one that holds suites. Shards are merged, and earlier suites give the trends.\n" +
			"It exits 0 whatever the verdicts are, and 3 if a shard is missing or a folder is damaged.",
		RunE: func(c *cobra.Command, args []string) error {
			var result *checker.Result
			var suite reports.Suite
			dir := args[0]
			if err := interruptible(c.Context(), func() (err error) {
				if archive.IsRun(dir) {
					result, err = archive.RewriteRun(dir)
				} else {
					suite, err = archive.Rewrite(dir)
				}
				return err
			}); err != nil {
				return err
			}
			if result != nil {
				defer func() { a.code = exit.Pass }()
				return a.verdict(result, filepath.Join(dir, "report.html"))
			}
			if suite.Incomplete != "" {
				a.code = exit.Inconclusive
			}
			return a.totals(suite, dir)
		},
	}
}
