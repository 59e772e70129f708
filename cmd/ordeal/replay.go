package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
	"github.com/ordeal-harness/ordeal/internal/usecase/run"
)

// addStored offers the flags of a command that takes a run folder.
func (f *runFlags) addStored(c *cobra.Command, out string) {
	f.addCluster(c, "the version of Kafka", out)
	f.addExternal(c)
	for _, name := range []string{"cluster", "kafka", "client"} {
		flag := c.Flags().Lookup(name)
		usage, _, _ := strings.Cut(flag.Usage, " (default")
		flag.Usage, flag.DefValue = usage+" (default the run's)", flag.DefValue[:0]
	}
	c.Flags().Lookup("kafka").DefValue = "[]"
}

// inherit takes from a saved plan what the user's own flags leave open. It never takes an address:
// only the user says where their credentials go.
func (f *runFlags) inherit(c *cobra.Command, rerun []string) (image []string, err error) {
	given := c.Flags().Changed
	elsewhere := given("cluster") || given("kafka") || given("image")
	f.Fixed = slices.Contains(rerun, "--fixed")
	for i := 0; i+1 < len(rerun); i++ {
		switch flag, value := rerun[i], rerun[i+1]; {
		case flag == "--duration":
			f.Duration, err = time.ParseDuration(value)
		case flag == "--client" && !given("client"):
			f.Client = value
		case elsewhere:
		case flag == "--cluster":
			f.cluster = value
		case flag == "--kafka":
			f.kafka = []string{value}
		case flag == "--image":
			f.image, image = value, []string{fmt.Sprintf("Kafka: the image %q", value)}
		}
	}
	return image, exit.With(exit.BadInput, err)
}

// storedJob plans a stored run again, and has the user agree to its commands.
func (a *app) storedJob(c *cobra.Command, stored *run.Stored, f runFlags) (*run.Job, error) {
	image, err := f.inherit(c, stored.Rerun)
	if err != nil {
		return nil, err
	}
	host, err := f.host(c.Context(), a)
	if err != nil {
		return nil, err
	}
	job, err := stored.Job(f.Options, host)
	if err != nil {
		return nil, exit.Usage("%s cannot be run again on this %s cluster: %w", stored.Dir, host.Kind, err)
	}
	return job, a.consent(c.Context(), f, append(image, run.Commands(job.Scenario)...), job)
}

func (a *app) replay() *cobra.Command {
	var f runFlags
	c := &cobra.Command{
		Use: "replay RUN", Short: "Run a run folder's plan again, and say whether its anomaly came back", Args: cobra.ExactArgs(1),
		Long: "The plan fixes the faults and their times, not the timing of brokers. The exit code is the new run's verdict.",
		RunE: func(c *cobra.Command, args []string) error {
			stored, err := run.Open(args[0])
			if err != nil {
				return err
			}
			job, err := a.storedJob(c, stored, f)
			if err != nil {
				return err
			}
			return a.replayJob(c.Context(), job, run.Violations(stored.Result), f.out)
		},
	}
	f.addStored(c, "the new run's folder")
	return c
}

func (a *app) replayJob(ctx context.Context, job *run.Job, before []string, out string) error {
	result, page, err := a.runOne(ctx, job, out)
	if result == nil {
		return err
	}
	back := slices.DeleteFunc(run.Violations(result), func(kind string) bool { return !slices.Contains(before, kind) })
	text := strings.Join(back, ", ") + " came back."
	switch {
	case len(before) == 0:
		text = "The stored run had no violation to come back."
	case len(back) == 0:
		text = strings.Join(before, ", ") + " did not come back. A plan does not fix the timing of brokers, so one run does not show that it is gone."
	}
	return errors.Join(err, a.verdictWith(result, page, "replay", map[string]any{"before": before, "again": back, "came_back": len(back) > 0}, text))
}
