package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
)

func (a *app) image() *cobra.Command {
	var versions []string
	var force bool
	build := &cobra.Command{
		Use:   "build",
		Short: "Build a Kafka image from Maven Central's jars and this machine's JDK",
		Args:  cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) (err error) {
			for i, asked := range versions {
				if versions[i], err = clusters.Version(asked); err != nil {
					return exit.With(exit.BadInput, err)
				}
			}
			var images []string
			for _, version := range versions {
				name, err := clusters.BuildImage(c.Context(), version, force, a.console.Note)
				if err != nil {
					return err
				}
				images = append(images, name)
			}
			return a.answer(map[string]any{"images": images}, strings.Join(images, "\n"))
		},
	}
	build.Flags().StringSliceVar(&versions, "kafka", []string{clusters.DefaultKafka},
		"the versions of Kafka, with commas between")
	build.Flags().BoolVar(&force, "force", false, "build the image even if it exists")
	return group("image", "Work with Kafka images", build)
}
