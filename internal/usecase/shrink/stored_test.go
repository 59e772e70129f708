package shrink

import (
	"os"
	"testing"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/internal/usecase/run"
	"github.com/ordeal-harness/ordeal/scenarios"
)

func TestTheSavedScenarioNamesTheClientThatTheFlagChose(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	const client = "sarama@v1.47.0"
	options := scenarios.Options{Client: client}
	scenario, err := scenarios.Load("one-in-flight", options)
	must(err)
	start, err := run.NewJob(scenario, options, clusters.Host{Kind: "embedded"}, 1)
	must(err)
	s := &Shrinker{Stored: &run.Stored{Dir: t.TempDir()}, Start: start, Dir: t.TempDir(), Anomaly: "write-reorder"}
	const header = `{"version":1,"claim":{"delivery":"at-least-once","order":"key"}}` + "\n"
	must(os.WriteFile(s.Stored.History(), []byte(header), 0o666))

	original, err := s.asFired()
	must(err)
	_, err = s.save(original, "A heading.")
	must(err)
	saved, err := scenarios.Load(s.file(), scenarios.Options{})
	must(err)
	if w := saved.Workload; w.Producers[0].Client != client || w.Consumers[0].Client != client {
		t.Errorf("without the flag, it runs another client:\n%s", saved.Source)
	}
}
