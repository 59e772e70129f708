package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
	"github.com/ordeal-harness/ordeal/internal/usecase/run"
	"github.com/ordeal-harness/ordeal/scenarios"
)

// listed is a scenario as list and show give it with --json.
type listed struct {
	Name        string   `json:"name"`
	Section     string   `json:"section"`
	Summary     string   `json:"summary"`
	Delivery    string   `json:"delivery"`
	Order       string   `json:"order"`
	Verdict     string   `json:"verdict"`
	Anomalies   []string `json:"anomalies"`
	Suites      []string `json:"suites"`
	NeedsDocker bool     `json:"needs_docker"`
	HasFix      bool     `json:"has_fix"`
	YAML        string   `json:"yaml,omitempty"`
}

func describe(s *scenarios.Scenario) listed {
	_, embeddedErr := run.NewJob(s, scenarios.Options{}, clusters.Host{Kind: clusters.Embedded}, 0)
	return listed{
		Name:        s.Name,
		Section:     s.Section,
		Summary:     s.Summary,
		Delivery:    s.Claim.Delivery,
		Order:       s.Claim.Order,
		Verdict:     s.Expect.Verdict,
		Anomalies:   append([]string{}, s.Expect.Anomalies...),
		Suites:      slices.Compact(append(slices.Clone(s.Suites), "full")),
		NeedsDocker: embeddedErr != nil,
		HasFix:      s.HasFix,
	}
}

func (l listed) line() string {
	expected := cmp.Or(strings.Join(l.Anomalies, ","), l.Verdict)
	line := fmt.Sprintf("%-26s %-16s %s", l.Name, expected, l.Summary)
	if l.NeedsDocker {
		line += " (Docker)"
	}
	return line
}

func (a *app) list() *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List the catalogue's scenarios: name, expected result, summary",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			catalogue, err := scenarios.Catalogue()
			if err != nil {
				return err
			}
			var all []listed
			var lines []string
			for _, s := range catalogue {
				entry := describe(s)
				all = append(all, entry)
				lines = append(lines, entry.line())
			}
			return a.answer(all, strings.Join(lines, "\n"))
		},
	}
}

func (a *app) show() *cobra.Command {
	return &cobra.Command{
		Use:               "show NAME",
		Short:             "Print a scenario's YAML, to copy and edit",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeScenario,
		RunE: func(_ *cobra.Command, args []string) error {
			s, err := scenarios.Load(args[0], scenarios.Options{})
			if err != nil {
				return exit.With(exit.BadInput, err)
			}
			entry := describe(s)
			entry.YAML = string(s.Source)
			text := strings.NewReplacer("\r\n", "\n", "\ufeff", "").Replace(entry.YAML)
			return a.answer(entry, strings.TrimRight(text, "\n"))
		},
	}
}

func (a *app) schema() *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print the JSON Schema of scenario files, for editors",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			_, err := a.stdout.Write(scenarios.Schema())
			return err
		},
	}
}

func completeScenario(*cobra.Command, []string, string) (names []string, _ cobra.ShellCompDirective) {
	catalogue, _ := scenarios.Catalogue()
	for _, s := range catalogue {
		names = append(names, cobra.CompletionWithDesc(s.Name, s.Summary))
	}
	return names, cobra.ShellCompDirectiveDefault
}
