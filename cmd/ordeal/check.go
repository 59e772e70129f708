package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
	"github.com/ordeal-harness/ordeal/internal/usecase/run"
	"github.com/ordeal-harness/ordeal/reports"
)

func (a *app) check() *cobra.Command {
	var opts checker.Options
	var out string
	c := &cobra.Command{
		Use:   "check PATH...",
		Short: "Check a history: Ordeal's, Jepsen's, Maelstrom's or Kafka's verifiable clients'",
		Long: "PATH is a history, a folder that holds one, or - for standard input. It may be plain, gzip or zstd.\n" +
			"Several paths are the output of Kafka's VerifiableProducer and VerifiableConsumer, one process each.",
		Example: `  ordeal check ordeal-runs/keyed-20260101-120000 --order total
  ordeal check store/latest/history.edn --out report`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(c *cobra.Command, paths []string) error {
			for _, name := range []string{"max-unavailable", "max-latency"} {
				if bound, _ := c.Flags().GetDuration(name); bound == 0 && c.Flags().Changed(name) {
					return exit.Usage("--%s must be above 0; leave it out for the history's own bound", name)
				}
			}
			var result *checker.Result
			err := interruptible(c.Context(), func() (err error) {
				result, err = run.Check(opts, paths...)
				return err
			})
			if err != nil {
				return err
			}
			if out == "" {
				return a.verdict(result, "")
			}
			if _, err := run.Folder(out, "", run.ReportFiles); err != nil {
				return err
			}
			return errors.Join(reports.WriteRun(out, result), a.verdict(result, run.ReportPath(out)))
		},
	}
	const ownClaim = " (default the history's own)"
	flags := c.Flags()
	flags.StringVar(&opts.Delivery, "delivery", "", strings.Join(checker.Deliveries(), ", ")+ownClaim)
	flags.StringVar(&opts.Order, "order", "", strings.Join(checker.Orders(), ", ")+ownClaim)
	flags.StringSliceVar(&opts.Allow, "allow", nil, "anomalies to allow, whatever the claim says")
	flags.StringSliceVar(&opts.Forbid, "forbid", nil, "anomalies to forbid, whatever the claim says")
	flags.DurationVar(&opts.MaxUnavailable, "max-unavailable", 0, "how long a partition's writes may stop"+ownClaim)
	flags.DurationVar(&opts.MaxLatency, "max-latency", 0, "the bound on the 99th percentile of sends"+ownClaim)
	flags.BoolVar(&opts.Thorough, "thorough", false, "give porcupine every window, not a sample")
	flags.StringVar(&out, "out", "", "a folder to write result.json and report.html to")
	complete(c, "delivery", checker.Deliveries()...)
	complete(c, "order", checker.Orders()...)
	complete(c, "allow", checker.Kinds()...)
	complete(c, "forbid", checker.Kinds()...)
	return c
}
