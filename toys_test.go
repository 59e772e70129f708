package ordeal_test

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Each folder of testdata/toys extends Ordeal in one way. Its add/ holds one new file or folder, and
// its line.txt, if it has one, names a file, a line of it, and the one line to insert after that.
const toys = "testdata/toys"

// toyFault is the kind that the toy fault adds.
const toyFault = "flap"

func TestEachToyIsOneFileOrFolderAndOneLine(t *testing.T) {
	names := []string{"backend", "fault", "driver", "effects"}
	program := buildWithToys(t, names)
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			flags := strings.Fields(readFile(t, toys, name, "args.txt"))
			scenario, _ := filepath.Abs(filepath.Join(toys, name, "scenario.yaml"))
			mustRun(t, program, slices.Concat([]string{"run", scenario, "--out", t.TempDir()}, flags)...)
		})
	}

	t.Run("the source of effects shows a lost record", func(t *testing.T) {
		scenario := filepath.Join(toys, "effects", "violation.yaml") // it expects a lost-delivery
		mustRun(t, program, "verify", scenario, "--cluster", "embedded", "--out", t.TempDir())
	})

	t.Run("the fault is in the schema and in a mix", func(t *testing.T) {
		if !strings.Contains(mustRun(t, program, "schema"), `"`+toyFault+`"`) {
			t.Errorf("the schema lacks %s", toyFault)
		}
		dir := t.TempDir()
		scenario := writeFile(t, "claim: {order: key}\nduration: 200ms\nfaults: [{kind: mix, for: 50ms}]")
		// The plan is saved first. So short a run fires little of it, and its verdict does not matter.
		_ = exec.Command(program, "run", scenario, "--cluster", "embedded", "--out", dir).Run()
		if !strings.Contains(readFile(t, dir, "plan.json"), `"kind": "`+toyFault+`"`) {
			t.Errorf("a mix does not draw %s", toyFault)
		}
	})
}

// buildWithToys builds the command as if the toys had been added to the repository.
func buildWithToys(t *testing.T, names []string) string {
	replace := map[string]string{}
	for _, name := range names {
		addFiles(t, filepath.Join(toys, name, "add"), replace)
		insertLine(t, filepath.Join(toys, name, "line.txt"), replace)
	}
	overlay, _ := json.Marshal(map[string]any{"Replace": replace})
	program := filepath.Join(t.TempDir(), "ordeal")
	t.Setenv("CGO_ENABLED", "0")
	mustRun(t, "go", "build", "-overlay", writeFile(t, string(overlay)), "-o", program, "./cmd/ordeal")
	return program
}

func addFiles(t *testing.T, dir string, replace map[string]string) {
	var added []string // the topmost paths that the repository lacks
	err := fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if !exists(path) && exists(filepath.Dir(path)) {
			added = append(added, path)
		}
		if entry.IsDir() {
			return nil
		}
		if exists(path) {
			t.Errorf("%s replaces %s", dir, path)
		}
		replace[path] = filepath.Join(dir, path)
		return nil
	})
	if err != nil || len(added) != 1 {
		t.Fatalf("%s adds %v, and must add one file or folder: %v", dir, added, err)
	}
}

func insertLine(t *testing.T, instructions string, replace map[string]string) {
	if !exists(instructions) {
		return
	}
	parts := strings.Split(strings.TrimSuffix(readFile(t, instructions), "\n"), "\n")
	if len(parts) != 3 {
		t.Fatalf("%s has %d lines, and must have 3", instructions, len(parts))
	}
	list, anchor, line := parts[0], parts[1], parts[2]
	lines := strings.Split(readFile(t, list), "\n")
	at := slices.IndexFunc(lines, func(l string) bool { return strings.Contains(l, anchor) })
	if at < 0 {
		t.Fatalf("%s has no line with %q", list, anchor)
	}
	replace[list] = writeFile(t, strings.Join(slices.Insert(lines, at+1, line), "\n"))
}

func mustRun(t *testing.T, program string, args ...string) string {
	t.Helper()
	out, err := exec.Command(program, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return string(out)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

func readFile(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func writeFile(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}
