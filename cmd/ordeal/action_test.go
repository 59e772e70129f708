//go:build unix

package main

import (
	"cmp"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"
)

type actionFile struct {
	Inputs map[string]struct{ Default string }
	Runs   struct{ Steps []actionStep }
}

type actionStep struct {
	ID, If, Uses, Run string
	Env, With         map[string]string
}

// workflowRun stands in for GitHub. It runs action.yml's scripts, and keeps artifacts by GitHub's rules.
type workflowRun struct {
	t          *testing.T
	action     actionFile
	path, temp string
	artifacts  map[string]string
}

// workflowJob is one use of the action, in a repository of its own.
type workflowJob struct {
	dir, log string
	failed   bool
	// context holds the values of expressions.
	context map[string]string
}

var actionExpression = regexp.MustCompile(`\$\{\{ (\S+) \}\}`)

func newWorkflowRun(t *testing.T) *workflowRun {
	w := &workflowRun{t: t, temp: t.TempDir(), artifacts: map[string]string{}}
	w.path, _ = filepath.Abs("../..")
	text, err := os.ReadFile(filepath.Join(w.path, "action.yml"))
	if err := cmp.Or(err, yaml.Unmarshal(text, &w.action)); err != nil {
		t.Fatal(err)
	}
	return w
}

func (w *workflowRun) job(index, total int, inputs map[string]string) *workflowJob {
	j := &workflowJob{dir: w.t.TempDir(), context: map[string]string{
		"strategy.job-index": strconv.Itoa(index), "strategy.job-total": strconv.Itoa(total),
	}}
	for name, input := range w.action.Inputs {
		j.context["inputs."+name] = cmp.Or(inputs[name], input.Default)
	}
	write(w.t, filepath.Join(j.dir, "go.work"), "go 1.24\n")
	write(w.t, filepath.Join(j.dir, "one.yaml"), "claim: {order: key}\nduration: 200ms\nexpect: {verdict: pass}")
	write(w.t, filepath.Join(j.dir, "two.yaml"), "claim: {order: key}\nduration: 200ms\nexpect: {verdict: pass}")
	for _, step := range w.action.Runs.Steps {
		switch {
		case !j.holds(step.If):
		case step.Run != "":
			w.runScript(j, step)
		case strings.HasPrefix(step.Uses, "actions/upload-artifact@"):
			w.upload(j.expand(step.With["name"]), filepath.Join(j.dir, j.expand(step.With["path"])))
		case strings.HasPrefix(step.Uses, "actions/download-artifact@"):
			w.download(j.expand(step.With["pattern"]), filepath.Join(j.dir, j.expand(step.With["path"])))
		}
	}
	return j
}

func (j *workflowJob) expand(text string) string {
	return actionExpression.ReplaceAllStringFunc(text, func(e string) string { return j.context[strings.Fields(e)[1]] })
}

// holds knows always(), and comparisons with the empty string.
func (j *workflowJob) holds(condition string) bool {
	if j.failed && !strings.HasPrefix(condition, "always()") {
		return false
	}
	words := strings.Fields(strings.TrimPrefix(condition, "always() &&"))
	return len(words) < 3 || (j.context[words[0]] == "") == (words[1] == "==")
}

func (w *workflowRun) runScript(j *workflowJob, step actionStep) {
	if strings.Contains(step.Run, "${{") {
		w.t.Errorf("an expression is part of a script: %s", step.Run)
	}
	outputs := filepath.Join(w.t.TempDir(), "outputs")
	command := exec.Command("bash", "-eo", "pipefail", "-c", step.Run)
	command.Dir = j.dir
	command.Env = append(command.Environ(), "GOWORK="+filepath.Join(j.dir, "go.work"), "RUNNER_TEMP="+w.temp,
		"GITHUB_ACTION_PATH="+w.path, "GITHUB_JOB=verify", "GITHUB_RUN_ID=12345678901", "GITHUB_RUN_ATTEMPT=1",
		"GITHUB_OUTPUT="+outputs, "GITHUB_STEP_SUMMARY="+filepath.Join(j.dir, "step-summary"))
	for name, value := range step.Env {
		command.Env = append(command.Env, name+"="+j.expand(value))
	}
	out, err := command.CombinedOutput()
	j.log += string(out)
	j.failed = j.failed || err != nil
	written, _ := os.ReadFile(outputs)
	for line := range strings.Lines(string(written)) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		j.context["steps."+step.ID+".outputs."+name] = value
	}
}

func (w *workflowRun) upload(name, dir string) {
	if strings.ContainsAny(name, "\":<>|*?\r\n\\/") || w.artifacts[name] != "" {
		w.t.Errorf("the artifact's name %q is invalid or taken", name)
	}
	if exists(dir) {
		w.artifacts[name] = dir
	}
}

func (w *workflowRun) download(pattern, dir string) {
	for name, source := range w.artifacts {
		if matches, _ := filepath.Match(pattern, name); matches {
			if err := os.CopyFS(filepath.Join(dir, name), os.DirFS(source)); err != nil {
				w.t.Fatal(err)
			}
		}
	}
}

func TestTheActionInAMatrix(t *testing.T) {
	w := newWorkflowRun(t)
	const out = "build/$(touch ran) report"
	for i, shard := range []string{"1/2", "2/2"} {
		inputs := map[string]string{"scenarios": "*.yaml", "cluster": "embedded", "shard": shard, "out": out}
		if j := w.job(i, 2, inputs); j.failed || exists(filepath.Join(j.dir, "ran")) {
			t.Fatalf("shard %s: %s", shard, j.log)
		}
	}
	parts := slices.Sorted(maps.Keys(w.artifacts))
	merge := map[string]string{"merge": "true", "out": out}
	j := w.job(0, 1, merge)
	summary, _ := os.ReadFile(filepath.Join(j.dir, "step-summary"))
	name := j.context["steps.names.outputs.artifact"]
	if j.failed || len(parts) != 2 || !exists(filepath.Join(w.artifacts[name], "index.html")) {
		t.Fatalf("%v: %s", w.artifacts, j.log)
	}
	for _, word := range []string{"one", "two"} {
		if !strings.Contains(string(summary), word) {
			t.Errorf("the summary lacks %q: %s", word, summary)
		}
	}

	for i, words := range []string{"is missing", "no job of a matrix uploaded a report"} {
		delete(w.artifacts, name)
		delete(w.artifacts, parts[i])
		if j := w.job(0, 1, merge); !j.failed || !strings.Contains(j.log, words) {
			t.Errorf("without %s: %s", parts[i], j.log)
		}
	}

	// An unquoted 4.0 arrives as 4. It gets as far as the daemon, and a version that does not exist shows how.
	noDocker(t)
	for kafka, words := range map[string]string{"4": "no Docker daemon", "9": `unknown Kafka version "9.0"`} {
		if j := w.job(0, 1, map[string]string{"kafka": kafka}); !j.failed || !strings.Contains(j.log, words) {
			t.Errorf("kafka: %s: %s", kafka, j.log)
		}
	}
}
