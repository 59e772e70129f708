package suite

import (
	"slices"
	"testing"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/scenarios"
)

func TestASuiteSkipsOnlyAnAnomalyThatALibraryCannotShow(t *testing.T) {
	all, err := Select(nil, "full", scenarios.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for client, want := range map[string][]string{
		"":               nil,
		"java":           nil,
		"librdkafka":     nil,
		"sarama":         {"retry-reorder"},
		"sarama@v1.47.0": nil,
		"kafka-go":       nil,
		"kafkajs":        nil,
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
			}
		}
		if slices.Sort(skipped); !slices.Equal(skipped, want) {
			t.Errorf("with %q it skips %v, want %v", client, skipped, want)
		}
	}
}
