package reports

import (
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/internal/util/shell"
)

// rerunView is the command that repeats a run from its folder.
type rerunView struct {
	Command string
	// Shared says that the user must add the cluster's address, which is never taken from a folder.
	Shared bool
}

// rerun returns nil unless dir holds the plan of this run, as the folder of `check --out` does not.
// The command is a replay, because the plan holds reasons against a pass that the scenario lacks.
func rerun(dir string, r *checker.Result) *rerunView {
	var plan struct {
		Scenario  string `json:"scenario"`
		Seed      int64  `json:"seed"`
		Directory string `json:"directory"`
	}
	text, err := os.ReadFile(filepath.Join(dir, "plan.json"))
	if err != nil || json.Unmarshal(text, &plan) != nil || plan.Scenario != r.Scenario || plan.Seed != r.Seed {
		return nil
	}
	return &rerunView{shell.Ordeal(escape(plan.Directory), "replay", "."), r.Cluster.Shared}
}
