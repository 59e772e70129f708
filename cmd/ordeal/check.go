package main

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
	"github.com/ordeal-harness/ordeal/internal/usecase/run"
	"github.com/ordeal-harness/ordeal/reports"
)

func (a *app) check() *cobra.Command {
	var opts checker.Options
	var out string
	c := &cobra.Command{
		Use: "check PATH...", Short: "Judge a history: Ordeal's, Jepsen's, Maelstrom's or Kafka's verifiable clients'", Args: cobra.MinimumNArgs(1),
		Long: "PATH is a history, a folder that holds one, or - for standard input. It may be plain, gzip or zstd.\n" +
			"Several paths are the output of Kafka's VerifiableProducer and VerifiableConsumer, one process each.",
		Example: "  ordeal check ordeal-runs/keyed-20260101-120000 --order total\n  ordeal check store/latest/history.edn --out report",
		RunE: func(c *cobra.Command, paths []string) error {
			var result *checker.Result
			if err := interruptible(c.Context(), func() (err error) {
				result, err = run.Check(opts, paths...)
				return err
			}); err != nil {
				return err
			}
			if out == "" {
				return a.verdict(result, "")
			}
			if _, err := run.Folder(out, "", run.ReportFiles); err != nil {
				return err
			}
			return errors.Join(reports.WriteRun(out, result), a.verdict(result, filepath.Join(out, "report.html")))
		},
	}
	flags := c.Flags()
	flags.StringVar(&opts.Delivery, "delivery", "", strings.Join(checker.Deliveries(), ", ")+" (default the history's own)")
	flags.StringVar(&opts.Order, "order", "", strings.Join(checker.Orders(), ", ")+" (default the history's own)")
	flags.StringSliceVar(&opts.Allow, "allow", nil, "anomalies to allow, whatever the claim says")
	flags.StringSliceVar(&opts.Forbid, "forbid", nil, "anomalies to forbid, whatever the claim says")
	flags.BoolVar(&opts.Thorough, "thorough", false, "give porcupine every window, not a sample")
	flags.StringVar(&out, "out", "", "a folder to write result.json and report.html to")
	complete(c, "delivery", checker.Deliveries()...)
	complete(c, "order", checker.Orders()...)
	complete(c, "allow", checker.Kinds()...)
	complete(c, "forbid", checker.Kinds()...)
	return c
}

func (a *app) history() *cobra.Command {
	return group("history", "Work with histories", &cobra.Command{
		Use: "export PATH...", Short: "Print a history as JSON Lines, which check reads too", Args: cobra.MinimumNArgs(1),
		RunE: func(c *cobra.Command, paths []string) error {
			if a.json {
				return exit.Usage("an export is JSON Lines, not one document; leave --json out")
			}
			return interruptible(c.Context(), func() error {
				reader, err := history.Open(paths...)
				if err == nil {
					err = errors.Join(history.Export(c.OutOrStdout(), reader), reader.Close())
				}
				if errors.Is(err, syscall.EPIPE) {
					return nil // whoever reads has had enough
				}
				return exit.With(exit.BadInput, err)
			})
		},
	})
}

// interruptible lets Ctrl-C end work that only reads, and so has nothing to clean up. The program's
// exit then ends its goroutine.
func interruptible(ctx context.Context, work func() error) error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
