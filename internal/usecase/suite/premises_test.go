package suite

import (
	"slices"
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/scenarios"
)

func TestOnlyASuiteOfTheCatalogueSkipsWhatALibraryLacks(t *testing.T) {
	all, err := Select(nil, "full", scenarios.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for client, want := range map[string][]string{
		"":               nil,
		"java":           nil,
		"librdkafka":     {"one-in-flight"},
		"sarama":         {"retry-reorder"},
		"sarama@v1.47.0": nil,
		"kafka-go":       {"commit-before"},
		"kafkajs":        {"keyed", "random-faults", "retention-kept-up"},
	} {
		options := scenarios.Options{Client: client}
		var skipped []string
		for _, scenario := range all {
			p := plannedRun{scenario, clusters.Host{Kind: clusters.Embedded}, 1}
			if _, err := (Suite{Options: options}).newJob(p); err != nil {
				continue
			}
			if _, err := (Suite{Options: options, FromCatalogue: true}).newJob(p); err != nil {
				skipped = append(skipped, scenario.Name)
				if !strings.Contains(err.Error(), "ordeal run "+scenario.Name+" --client "+client) {
					t.Errorf("the reason does not say how to make the run: %v", err)
				}
			}
		}
		if slices.Sort(skipped); !slices.Equal(skipped, want) {
			t.Errorf("with %q it skips %v, want %v", client, skipped, want)
		}
	}
}
