package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
	"golang.org/x/mod/module"

	"github.com/ordeal-harness/ordeal/clusters"
)

// commitLength is how much of a commit's hash a pseudo-version holds.
const commitLength = 12

// linkedCommit is set by the Makefile, through the linker. Go's own stamp is absent in a Git worktree,
// and in a submodule is that of the repository around it.
var linkedCommit string

func (a *app) version() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print Ordeal's version, and the commit that it was built from",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			commit := cmp.Or(linkedCommit, commitOf(buildInfo()))
			platform := runtime.GOOS + "/" + runtime.GOARCH
			document := map[string]string{
				"version": version(), "commit": commit, "go": runtime.Version(), "platform": platform,
				"kafka": clusters.DefaultKafka,
			}
			built := runtime.Version() + " " + platform
			if commit != "" {
				built = "commit " + commit + "; " + built
			}
			text := fmt.Sprintf("ordeal %s (%s; Kafka %s by default)", version(), built, clusters.DefaultKafka)
			return a.answer(document, text)
		},
	}
}

func buildInfo() *debug.BuildInfo {
	info, _ := debug.ReadBuildInfo()
	return cmp.Or(info, &debug.BuildInfo{})
}

// version ends in +dirty if the clone had changes.
func version() string { return cmp.Or(buildInfo().Main.Version, "(devel)") }

// commitOf returns the start of the commit's hash. Go stamps that into a build from a clone, and `go install`
// of a commit has it in the pseudo-version. After `go install` of a tag, only the tag names the commit.
func commitOf(info *debug.BuildInfo) string {
	for _, setting := range info.Settings {
		if setting.Key == "vcs.revision" {
			return setting.Value[:min(commitLength, len(setting.Value))]
		}
	}
	commit, _ := module.PseudoVersionRev(info.Main.Version)
	return commit
}
