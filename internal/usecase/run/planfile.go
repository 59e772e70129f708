package run

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
	"github.com/ordeal-harness/ordeal/internal/util/usertext"
	"github.com/ordeal-harness/ordeal/nemesis"
)

const planVersion = 1

// savedPlan is plan.json.
type savedPlan struct {
	Version    int           `json:"version"`
	Scenario   string        `json:"scenario"`
	Seed       int64         `json:"seed"`
	Duration   time.Duration `json:"duration"`
	Rerun      []string      `json:"rerun"`
	Unverified []string      `json:"doubts,omitempty"`
	// Directory is where the scenario's programs ran. It is only shown: a replay runs them where it is started.
	Directory string `json:"directory,omitempty"`
	nemesis.Plan
}

// save writes the plan and the scenario, before anything starts.
func (j *Job) save(dir string) error {
	plan, err := json.MarshalIndent(savedPlan{
		Version:    planVersion,
		Scenario:   j.Scenario.Name,
		Seed:       j.Seed,
		Duration:   j.Scenario.Duration,
		Rerun:      j.rerunFlags(),
		Unverified: j.Unverified,
		Directory:  Directory(j.Scenario),
		Plan:       j.plan,
	}, "", "  ")
	if err != nil {
		return err
	}
	if err := writeNewFile(filepath.Join(dir, planFile), append(plan, '\n')); err != nil {
		return err
	}
	return writeNewFile(filepath.Join(dir, scenarioFile), j.Scenario.Source)
}

func writeNewFile(path string, content []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}

func readPlan(dir string) (savedPlan, error) {
	var plan savedPlan
	text, err := os.ReadFile(filepath.Join(dir, planFile))
	if err != nil {
		return plan, exit.Usage("%s is not a run folder: %w", dir, err)
	}
	if err := json.Unmarshal([]byte(usertext.Decode(text)), &plan); err != nil {
		return plan, exit.Usage("the %s of %s is damaged: %w", planFile, dir, err)
	}
	if plan.Version != planVersion {
		return plan, exit.Usage("the %s of %s is of version %d, and this Ordeal reads version %d",
			planFile, dir, plan.Version, planVersion)
	}
	return plan, nil
}
