package main

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
	"github.com/ordeal-harness/ordeal/internal/usecase/run"
	"github.com/ordeal-harness/ordeal/internal/usecase/shrink"
)

func (a *app) shrink() *cobra.Command {
	var f runFlags
	var s shrink.Shrinker
	c := &cobra.Command{
		Use:   "shrink RUN",
		Short: "Cut a run that found a violation down to a short scenario that still finds it",
		Long: "It exits 0 if it wrote scenario.yaml, 2 if the run has no violation,\n" +
			"and 3 if the violation does not come back.",
		Args: cobra.ExactArgs(1),
		RunE: func(c *cobra.Command, args []string) (err error) {
			if s.For <= 0 {
				return errNoTime
			}
			if s.Stored, err = run.Open(args[0]); err != nil {
				return err
			}
			if err := s.ChooseAnomaly(); err != nil {
				return exit.With(exit.BadInput, err)
			}
			if s.Start, err = f.StoredJob(c.Context(), s.Stored); err != nil {
				return err
			}
			if s.Dir, err = run.Folder(f.out, "shrunk", shrink.Files); err != nil {
				return err
			}
			s.Runner = f.Runner()
			outcome, err := s.Run(c.Context())
			err = errors.Join(err, s.Runner.Close())
			if outcome == nil {
				return err
			}
			a.console.Clear()
			return errors.Join(err, a.answer(outcome, outcome.Text()))
		},
	}
	a.addStoredRunFlags(c, &f, "the folder for scenario.yaml")
	c.Flags().DurationVar(&s.For, "for", 30*time.Minute,
		"how long to go on cutting; the ten runs that measure the result follow")
	c.Flags().StringVar(&s.Anomaly, "anomaly", "", "the anomaly to keep (default the run's first)")
	return c
}
