package main

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/ordeal-harness/ordeal/internal/usecase/compare"
	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
	"github.com/ordeal-harness/ordeal/internal/usecase/run"
	"github.com/ordeal-harness/ordeal/internal/util/console"
	"github.com/ordeal-harness/ordeal/reports"
)

func (a *app) compare() *cobra.Command {
	var out string
	c := &cobra.Command{
		Use:   "compare A B",
		Short: "Put two runs or suites side by side: their settings, verdicts, stalls and latency",
		Long: "A and B are folders of runs or of suites. It exits 1 if B breaks a claim that A kept,\n" +
			"and 3 if a run of B came to no pass or violation.",
		Example: "  ordeal compare before after --out comparison",
		Args:    cobra.ExactArgs(2),
		RunE: func(c *cobra.Command, dirs []string) error {
			var comparison *reports.Comparison
			err := interruptible(c.Context(), func() (err error) {
				comparison, err = compare.Folders(dirs[0], dirs[1])
				return err
			})
			if err != nil {
				return err
			}
			return a.comparison(comparison, out)
		},
	}
	c.Flags().StringVar(&out, "out", "", "a folder to write compare.json and index.html to")
	return c
}

func (a *app) comparison(c *reports.Comparison, out string) error {
	page := ""
	if out != "" {
		if _, err := run.Folder(out, "", reports.ComparisonFiles); err != nil {
			return err
		}
		if err := reports.WriteComparison(out, c); err != nil {
			return err
		}
		page = filepath.Join(out, "index.html")
	}
	a.code, a.answered = exit.OfVerdict(c.Verdict), true
	if a.json {
		return reports.WriteComparisonJSON(a.stdout, c)
	}
	return reports.WriteComparisonVerdict(a.stdout, c, page, console.Color(a.stdout))
}
