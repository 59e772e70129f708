package main

import (
	"errors"
	"io"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
)

func (a *app) history() *cobra.Command {
	return group("history", "Work with histories", &cobra.Command{
		Use:   "export PATH...",
		Short: "Print a history as JSON Lines, which check reads too",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(c *cobra.Command, paths []string) error {
			if a.json {
				return exit.Usage("an export is JSON Lines, not one document; leave --json out")
			}
			return interruptible(c.Context(), func() error {
				return exit.With(exit.BadInput, export(c.OutOrStdout(), paths))
			})
		},
	})
}

func export(w io.Writer, paths []string) error {
	reader, err := history.Open(paths...)
	if err != nil {
		return err
	}
	err = errors.Join(history.Export(w, reader), reader.Close())
	if errors.Is(err, syscall.EPIPE) {
		return nil // whoever reads has had enough
	}
	return err
}
