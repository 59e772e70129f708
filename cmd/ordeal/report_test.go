package main

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const firstFormat = "../../internal/usecase/archive/testdata/v1"

// storedSuite copies a suite of version 1 to dir. Each of its runs proved a violation, as it expected.
func storedSuite(t *testing.T, dir string) string {
	t.Helper()
	if err := os.CopyFS(dir, os.DirFS(firstFormat)); err != nil {
		t.Fatal(err)
	}
	return dir
}

// editRuns changes the runs that a suite.json lists.
func editRuns(t *testing.T, dir string, edit func(runs []map[string]any)) {
	t.Helper()
	var doc map[string]any
	var listed struct{ Runs []map[string]any }
	data := []byte(filesIn(t, dir)["suite.json"])
	err := errors.Join(json.Unmarshal(data, &doc), json.Unmarshal(data, &listed))
	edit(listed.Runs)
	doc["runs"] = listed.Runs
	data, marshalErr := json.Marshal(doc)
	if err = errors.Join(err, marshalErr); err != nil {
		t.Fatal(err)
	}
	write(t, filepath.Join(dir, "suite.json"), string(data))
}

func filesIn(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	if err := fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, path))
		files[path] = string(data)
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return files
}

// reportLeaves runs `report`, which must change no file.
func reportLeaves(t *testing.T, code int, words, dir string) outcome {
	t.Helper()
	before := filesIn(t, dir)
	o := expect(t, code, words, "report", dir)
	if !maps.Equal(before, filesIn(t, dir)) {
		t.Errorf("report changed the files in %s", dir)
	}
	return o
}

func junitCounts(t *testing.T, dir, want string) {
	t.Helper()
	if junit := filesIn(t, dir)["junit.xml"]; !strings.Contains(junit, want) {
		t.Errorf("junit.xml lacks %s:\n%.400s", want, junit)
	}
}

func TestReportKeepsAViolationWhoseHistoryIsDamaged(t *testing.T) {
	for name, damage := range map[string]func(string) string{
		"cut early":          func(h string) string { return h[:3000] },
		"less its last byte": func(h string) string { return h[:len(h)-1] },
		"emptied":            func(string) string { return "" },
		"overwritten":        func(h string) string { return h[:9000] + "not a history" + h[9013:] },
	} {
		t.Run(name, func(t *testing.T) {
			dir := storedSuite(t, t.TempDir())
			run := filepath.Join(dir, "four")
			write(t, filepath.Join(run, "history.ordeal"), damage(filesIn(t, run)["history.ordeal"]))
			if o := reportLeaves(t, 3, "The folder is damaged", run); !strings.Contains(o.stdout, "VIOLATION") {
				t.Error(o.stdout)
			}
			if r := expect(t, 3, `"damaged"`, "report", run, "--json").result(t); r.Verdict != "violation" {
				t.Error(r.Verdict)
			}
			expect(t, 3, "violation: lost-write", "report", dir)
			editRuns(t, dir, func(runs []map[string]any) {
				runs[3]["expected"], runs[3]["status"] = "pass", "unexpected"
			})
			expect(t, 1, "damaged or half-written", "report", dir)
			junitCounts(t, dir, `failures="1" errors="0"`)
		})
	}
}

func TestReportExitsAsVerifyWould(t *testing.T) {
	for status, code := range map[string]int{"as-expected": 0, "unexpected": 1, "error": 4} {
		root := t.TempDir()
		dir := storedSuite(t, filepath.Join(root, "night"))
		editRuns(t, dir, func(runs []map[string]any) { runs[0]["status"] = status })
		expect(t, code, "index.html", "report", dir)
		expect(t, code, "index.html", "report", root)
	}
}

func TestReportRanksAStoredViolationAboveItsError(t *testing.T) {
	dir := storedSuite(t, t.TempDir())
	editRuns(t, dir, func(runs []map[string]any) { runs[0]["expected"], runs[0]["status"] = "pass", "error" })
	expect(t, 1, "key-reorder", "report", dir)
	junitCounts(t, dir, `failures="1" errors="0"`)
}

// expectingAPass makes a stored run's violation a failure.
func expectingAPass(t *testing.T, run string) string {
	write(t, filepath.Join(run, "scenario.yaml"), "claim: {order: key}\n")
	return run
}

func TestReportShowsASingleRunBesideASuite(t *testing.T) {
	for suite, single := range map[string]string{"suite": "single", ".": "single", "below": ".", "s": "s/single"} {
		root := t.TempDir()
		storedSuite(t, filepath.Join(root, suite))
		expect(t, 0, "4 runs ended as expected", "report", root)
		if err := os.CopyFS(filepath.Join(root, single), os.DirFS(firstFormat+"/two")); err != nil {
			t.Fatal(err)
		}
		expectingAPass(t, filepath.Join(root, single))
		expect(t, 1, "1 of 5 runs did not end as expected", "report", root)
	}
}

func TestReportFindsTheRunsThatASuiteDoesNotList(t *testing.T) {
	killed := storedSuite(t, t.TempDir())
	editRuns(t, killed, func(runs []map[string]any) {
		for _, run := range runs[2:] {
			maps.Copy(run, map[string]any{
				"status": "error", "dir": "", "seconds": 0, "result": nil, "expected": "pass",
			})
		}
	})
	if err := os.Remove(filepath.Join(expectingAPass(t, filepath.Join(killed, "four")), "result.json")); err != nil {
		t.Fatal(err)
	}
	expect(t, 1, "3 failed as they should, 1 unexpected", "report", killed)

	root := t.TempDir()
	expectingAPass(t, filepath.Join(storedSuite(t, filepath.Join(root, "night")), "two"))
	write(t, filepath.Join(root, "night", "suite.json"), "{")
	expect(t, 1, "a suite's record is damaged", "report", root)
}

func TestReportSaysThatALinkLeadsToOtherRuns(t *testing.T) {
	root := t.TempDir()
	if err := os.Symlink(storedSuite(t, filepath.Join(root, "night")), filepath.Join(root, "latest")); err != nil {
		t.Fatal(err)
	}
	expect(t, 0, "4 runs ended as expected", "report", root)
	if err := os.Symlink(storedSuite(t, t.TempDir()), filepath.Join(root, "elsewhere")); err != nil {
		t.Fatal(err)
	}
	expect(t, 3, "this link leads to runs elsewhere", "report", root)
}

// checkedHistory returns a folder that holds nothing but a history, which keeps partition order but not total order.
func checkedHistory(t *testing.T) string {
	dir := t.TempDir()
	lines := expect(t, 0, "", "history", "export", firstFormat+"/one").stdout
	write(t, filepath.Join(dir, "history.jsonl"), strings.Replace(lines, `"order":"key"`, `"order":"partition"`, 1))
	return dir
}

func TestReportKeepsTheClaimThatCheckWasGiven(t *testing.T) {
	dir, apart := checkedHistory(t), t.TempDir()
	if r := invoke(t.Context(), "check", dir, "--json").result(t); r.Verdict == "violation" {
		t.Fatal("the history breaks its own claim")
	}
	for _, out := range []string{dir, apart} {
		expect(t, 1, "VIOLATION", "check", dir, "--order", "total", "--out", out)
		reportLeaves(t, 0, "VIOLATION", out)
	}
	write(t, filepath.Join(dir, "result.json"), filesIn(t, dir)["result.json"][:100])
	reportLeaves(t, 2, "no whole result", dir)
}

func TestReportReplacesNothingOfTheUsers(t *testing.T) {
	const mine = `{"version": 1, "verdict": "pass", "whose": "mine"}`
	for _, name := range []string{"result.json", "report.html"} {
		beside := t.TempDir()
		write(t, filepath.Join(beside, "history.ordeal"), filesIn(t, firstFormat+"/one")["history.ordeal"])
		for _, dir := range []string{beside, filepath.Join(storedSuite(t, t.TempDir()), "one")} {
			write(t, filepath.Join(dir, name), mine)
			reportLeaves(t, 2, "away", dir)
		}
	}
	for _, name := range []string{"index.html", "junit.xml", "summary.md"} {
		foreign, own := t.TempDir(), storedSuite(t, t.TempDir())
		write(t, filepath.Join(foreign, "suite.json"), mine)
		expect(t, 0, "", "report", own)
		for _, dir := range []string{foreign, own} {
			write(t, filepath.Join(dir, name), mine)
			reportLeaves(t, 2, "away", dir)
		}
	}
}

func TestReportGivesAStoredAuditOrHuntItsPage(t *testing.T) {
	for fixture, want := range map[string]string{"v1-audit": "Make the audit's change", "v1-hunt": "ordeal shrink"} {
		dir := t.TempDir()
		if err := os.CopyFS(dir, os.DirFS("../../internal/usecase/archive/testdata/"+fixture)); err != nil {
			t.Fatal(err)
		}
		expect(t, 1, want, "report", dir)
		if !exists(filepath.Join(dir, "index.html")) || exists(filepath.Join(dir, "suite.json")) {
			t.Errorf("%s has %s", fixture, entries(dir))
		}
	}
}
