package main

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
	"github.com/ordeal-harness/ordeal/internal/util/owner"
)

func (a *app) image() *cobra.Command {
	var versions []string
	var again bool
	build := &cobra.Command{
		Use: "build", Short: "Build a Kafka image from Maven Central's jars and this machine's JDK", Args: cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) (err error) {
			for i, asked := range versions {
				if versions[i], err = clusters.Version(asked); err != nil {
					return exit.With(exit.BadInput, err)
				}
			}
			var images []string
			for _, version := range versions {
				name, err := clusters.BuildImage(c.Context(), version, again, a.console.Note)
				if err != nil {
					return err
				}
				images = append(images, name)
			}
			return a.answer(map[string]any{"images": images}, strings.Join(images, "\n"))
		},
	}
	build.Flags().StringSliceVar(&versions, "kafka", []string{clusters.DefaultKafka}, "the versions of Kafka, with commas between")
	build.Flags().BoolVar(&again, "force", false, "build an image that exists again")
	return group("image", "Work with Kafka images", build)
}

func (a *app) doctor() *cobra.Command {
	var host clusters.Host
	c := &cobra.Command{
		Use: "doctor", Short: "Say whether this machine can run real Kafka; exit 4 if not", Args: cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) (err error) {
			if host.Kafka, err = clusters.Version(host.Kafka); err != nil {
				return exit.With(exit.BadInput, err)
			}
			host.Kind = clusters.Docker
			findings := clusters.Diagnose(c.Context(), host)
			var lines []string
			for _, f := range findings {
				sign := "✓"
				if !f.OK {
					sign, a.code = "✗", exit.Broken
				}
				lines = append(lines, fmt.Sprintf("%s %-7s %s", sign, f.Name, f.Detail))
			}
			if a.code != exit.Pass {
				lines = append(lines, "The embedded cluster needs none of this: --cluster embedded.")
			}
			owed := owner.OwedRepairs(false)
			for _, repair := range owed {
				lines = append(lines, "! repair  "+owner.Reminder(repair))
			}
			answer := map[string]any{"ok": a.code == exit.Pass, "findings": findings, "owed_repairs": owed}
			return a.answer(answer, strings.Join(lines, "\n"))
		},
	}
	c.Flags().StringVar(&host.Kafka, "kafka", clusters.DefaultKafka, "the version of Kafka to look for")
	c.Flags().StringVar(&host.Image, "image", "", "the image to look for")
	return c
}

func (a *app) clean() *cobra.Command {
	var all, cache bool
	c := &cobra.Command{
		Use: "clean", Short: "Remove the containers, networks and volumes that dead runs left", Args: cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error {
			for _, repair := range owner.OwedRepairs(true) {
				a.console.Note("this is the last reminder of a repair that a dead run did not make:\n  " + repair)
			}
			if external := owner.Sweep(nil); external > 0 {
				a.console.Note(fmt.Sprintf("dead runs left %d topics on external clusters; the next run on each cluster removes them", external))
			}
			done, err := clusters.Clean(c.Context(), all, cache)
			if err != nil {
				return err
			}
			return a.answer(done, fmt.Sprintf("removed %d containers, %d networks, %d volumes and %d cached images; left %d live runs alone",
				done.Containers, done.Networks, done.Volumes, done.Images, done.LiveRuns))
		},
	}
	c.Flags().BoolVar(&all, "all", false, "remove those of live runs and of other machines too")
	c.Flags().BoolVar(&cache, "cache", false, "remove what only makes a start quicker too")
	return c
}

func version() string {
	if info, found := debug.ReadBuildInfo(); found && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

func (a *app) version() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print Ordeal's version", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return a.answer(map[string]string{"version": version(), "go": runtime.Version(), "kafka": clusters.DefaultKafka},
				fmt.Sprintf("ordeal %s (%s; Kafka %s by default)", version(), runtime.Version(), clusters.DefaultKafka))
		},
	}
}
