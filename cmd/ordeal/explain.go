package main

import (
	"github.com/spf13/cobra"

	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
	"github.com/ordeal-harness/ordeal/internal/usecase/explain"
)

func (a *app) explain() *cobra.Command {
	var query explain.Query
	var key string
	c := &cobra.Command{
		Use:   "explain RUN...",
		Short: "Follow a record, a key or an offset through a run",
		Long:  "RUN is a run's folder, or any history that `ordeal check` reads.",
		Example: `  ordeal explain ordeal-runs/keyed-20260101-120000 --record 812
  ordeal explain ordeal-runs/keyed-20260101-120000 --key k07 --json
  ordeal explain ordeal-runs/keyed-20260101-120000 --offset 2:4031`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(c *cobra.Command, paths []string) error {
			given := 0
			for _, name := range []string{"record", "key", "offset"} {
				if c.Flags().Changed(name) {
					given++
				}
			}
			switch {
			case given != 1:
				return exit.Usage("give one of --record ID, --key KEY and --offset PARTITION:OFFSET")
			case c.Flags().Changed("key"):
				query.Key = &key
			case c.Flags().Changed("from") || c.Flags().Changed("limit"):
				return exit.Usage("--from and --limit go with --key")
			}
			var trail *explain.Trail
			err := interruptible(c.Context(), func() (err error) {
				trail, err = explain.Follow(query, paths...)
				return err
			})
			if err != nil {
				return err
			}
			return a.answer(trail, trail.Text())
		},
	}
	flags := c.Flags()
	flags.Uint64Var(&query.Record, "record", 0, "a record's id, as a report gives it")
	flags.StringVar(&key, "key", "", "a key")
	flags.StringVar(&query.Offset, "offset", "", "PARTITION:OFFSET in the producers' topic, or TOPIC:PARTITION:OFFSET")
	flags.Uint64Var(&query.From, "from", 0, "with --key, leave out the records with a lower id")
	flags.IntVar(&query.Limit, "limit", 1000, "with --key, follow at most this many records")
	return c
}
