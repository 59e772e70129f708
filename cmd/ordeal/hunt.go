package main

import (
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
	"github.com/ordeal-harness/ordeal/internal/usecase/hunt"
	"github.com/ordeal-harness/ordeal/internal/usecase/run"
	"github.com/ordeal-harness/ordeal/internal/usecase/shrink"
)

var errNoTime = exit.Usage("--for must be above zero, such as 30m")

func (a *app) hunt() *cobra.Command {
	var f runFlags
	var h hunt.Hunt
	c := &cobra.Command{
		Use: "hunt [SCENARIO|FILE]", Short: "Vary faults, timing and load until the time is up; exit 1 on a finding", Args: cobra.MaximumNArgs(1),
		Long:    "It keeps the scenario's claim and settings (by default those of keyed), and draws only faults that the claim should survive.",
		Example: "  ordeal hunt --for 30m\n  ordeal hunt one-in-flight --client sarama@v1.47.0 --for 5m --first",
		RunE: func(c *cobra.Command, args []string) (err error) {
			if h.For <= 0 {
				return errNoTime
			}
			if strings.EqualFold(f.cluster, clusters.External) {
				a.console.Note("A hunt makes many runs like the one below, with other client faults and up to three times the rate.")
			}
			if h.Start, err = a.job(c.Context(), append(args, "keyed")[0], f); err != nil {
				return err
			}
			if h.Dir, err = run.Folder(f.out, "hunt", hunt.Files); err != nil {
				return err
			}
			h.Runner = a.runner(false)
			bag, err := h.Run(c.Context())
			if a.console.Clear(); bag == nil {
				return err
			}
			a.code, bag.Connection = bag.ExitCode(), connectionFlags(c)
			return errors.Join(err, h.Runner.Close(), a.answer(bag, bag.Text(h.Dir)))
		},
	}
	f.add(c, "the version of Kafka", "the folder for the findings")
	c.Flags().DurationVar(&h.For, "for", 30*time.Minute, "how long to hunt")
	c.Flags().BoolVar(&h.First, "first", false, "stop at the first finding")
	return c
}

// connectionFlags returns those that were given to reach an external cluster, other than the password.
func connectionFlags(c *cobra.Command) (flags []string) {
	const names = "bootstrap client-properties tls tls-ca tls-cert tls-key sasl-mechanism sasl-user"
	for name := range strings.FieldsSeq(names) {
		if flag := c.Flags().Lookup(name); flag.Changed {
			flags = append(flags, "--"+name+"="+flag.Value.String())
		}
	}
	return flags
}

func (a *app) shrink() *cobra.Command {
	var f runFlags
	var s shrink.Shrinker
	c := &cobra.Command{
		Use: "shrink RUN", Short: "Cut a run that found a violation down to a short scenario that still finds it", Args: cobra.ExactArgs(1),
		Long: "It exits 0 if it wrote scenario.yaml, 2 if the run has no violation, and 3 if the violation does not come back.",
		RunE: func(c *cobra.Command, args []string) (err error) {
			if s.For <= 0 {
				return errNoTime
			}
			if s.Stored, err = run.Open(args[0]); err != nil {
				return err
			}
			if err := s.Aim(); err != nil {
				return exit.With(exit.BadInput, err)
			}
			if s.Start, err = a.storedJob(c, s.Stored, f); err != nil {
				return err
			}
			if s.Dir, err = run.Folder(f.out, "shrunk", shrink.Files); err != nil {
				return err
			}
			s.Runner = a.runner(false)
			outcome, err := s.Run(c.Context())
			if err = errors.Join(err, s.Runner.Close()); outcome == nil {
				return err
			}
			a.console.Clear()
			return errors.Join(err, a.answer(outcome, outcome.Text()))
		},
	}
	f.addStored(c, "the folder for scenario.yaml")
	c.Flags().DurationVar(&s.For, "for", 30*time.Minute, "how long to go on cutting; the ten runs that measure the result follow")
	c.Flags().StringVar(&s.Anomaly, "anomaly", "", "the anomaly to keep (default the run's first)")
	return c
}
