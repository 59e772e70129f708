package main

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/internal/usecase/conformance"
	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
)

func (a *app) driver() *cobra.Command {
	return group("driver", "Work with the driver of a client library", a.driverTest())
}

func (a *app) driverTest() *cobra.Command {
	var timeout time.Duration
	c := &cobra.Command{
		Use:   "test exec:PATH|NAME[@VERSION]",
		Short: "Check that a driver follows the line protocol and honours its settings",
		Long: "The driver runs against an embedded broker, and each rule gets a result.\n" +
			"The exit code is 0 if no rule fails, and 1 if one does.",
		Example: "  ordeal driver test exec:./my-driver\n  ordeal driver test sarama --json",
		Args:    cobra.ExactArgs(1),
		RunE: func(c *cobra.Command, args []string) error {
			client, err := drivers.Parse(args[0])
			switch {
			case err != nil:
				return exit.With(exit.BadInput, err)
			case !client.Driven():
				return exit.Usage("the built-in client has no driver; name a library with its version, or exec:PATH")
			case client.CheckVersion() != nil:
				return exit.With(exit.BadInput, client.CheckVersion())
			case timeout < time.Second:
				return exit.Usage("--timeout must be at least 1s")
			}
			report, err := conformance.Test(c.Context(), client, timeout, a.console.Note)
			if err != nil {
				return err
			}
			if !report.Passed {
				a.code = exit.Violation
			}
			return a.answer(report, report.String())
		},
	}
	c.Flags().DurationVar(&timeout, "timeout", conformance.DefaultTimeout, "how long the driver gets for each step")
	return c
}
