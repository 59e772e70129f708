package main

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
	"github.com/ordeal-harness/ordeal/internal/usecase/hunt"
	"github.com/ordeal-harness/ordeal/internal/usecase/run"
)

var errNoTime = exit.Usage("--for must be above zero, such as 30m")

func (a *app) hunt() *cobra.Command {
	f := runFlags{severalClients: true}
	var h hunt.Hunt
	c := &cobra.Command{
		Use:   "hunt [SCENARIO|FILE]",
		Short: "Vary faults, timing and load until the time is up; exit 1 on a finding",
		Long: "It keeps the scenario's claim and settings (by default those of keyed),\n" +
			"and draws only faults that the claim should survive.",
		Example: `  ordeal hunt --for 30m
  ordeal hunt one-in-flight --client sarama@v1.47.0 --for 5m --first
  ordeal hunt --client java,sarama,sarama@v1.47.0`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(c *cobra.Command, args []string) (err error) {
			if h.For <= 0 {
				return errNoTime
			}
			if f.isShared() {
				a.console.Note("A hunt makes many runs like the one below, " +
					"with other client faults and up to three times the rate.")
			}
			h.Source = append(args, "keyed")[0]
			for _, client := range f.clients() {
				f.Client = client
				job, err := f.Job(c.Context(), h.Source)
				if err != nil {
					return err
				}
				h.Others = append(h.Others, job)
			}
			h.Start, h.Others = h.Others[0], h.Others[1:]
			h.Runner = f.Runner()
			search := huntHere
			if f.shards.Count > 0 {
				search = a.huntInShards
			}
			summary, err := search(c, &h, &f)
			a.console.Clear()
			if summary == nil {
				return err
			}
			a.code = summary.ExitCode()
			summary.Connection = connectionFlags(c)
			return errors.Join(err, h.Runner.Close(), a.answer(summary, summary.Text(h.Dir)))
		},
	}
	a.addScenarioFlags(c, &f, "the folder for the findings")
	f.addJobs(c)
	f.shards.add(c)
	c.Flags().DurationVar(&h.For, "for", 30*time.Minute, "how long to hunt")
	c.Flags().BoolVar(&h.First, "first", false, "stop at the first finding")
	return c
}

func huntHere(c *cobra.Command, h *hunt.Hunt, f *runFlags) (_ *hunt.Summary, err error) {
	if h.Runner.Limits, err = f.Limits(c.Context(), h.Start.Host); err != nil {
		return nil, err
	}
	if h.Dir, err = run.Folder(f.out, "hunt", hunt.Files); err != nil {
		return nil, err
	}
	return h.Run(c.Context())
}

// connectionFlags returns those that were given to reach an external cluster or Kubernetes, other than the password.
func connectionFlags(c *cobra.Command) []string {
	var flags []string
	for _, name := range []string{
		"bootstrap", "client-properties", "tls", "tls-ca", "tls-cert", "tls-key", "sasl-mechanism", "sasl-user",
		"context", "namespace", "kafka-repository",
	} {
		if flag := c.Flags().Lookup(name); flag.Changed {
			flags = append(flags, "--"+name+"="+flag.Value.String())
		}
	}
	return flags
}
