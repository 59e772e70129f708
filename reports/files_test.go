package reports

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/checker"
)

func TestRunFolder(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "run[1]")
	for _, name := range []string{"history.bin", "plan.json", "logs/node#1.log", "notes.txt"} {
		put(t, dir, name, "")
	}
	must(t, WriteRun(dir, violating()))

	var printed strings.Builder
	must(t, WriteJSON(&printed, violating()))
	if got := read(t, dir, "result.json"); got != printed.String() {
		t.Errorf("result.json differs from WriteJSON:\n%s", got)
	}
	has(t, read(t, dir, "order 1.html"), "<p>detail")
	page := read(t, dir, "report.html")
	has(t, page, "VIOLATION", "1,212 cases of key-reorder", "<td>9001</td>",
		"Faults active at 1.50 s: kill at 1.00 s: node 2",
		"exit status 137", "4.25 s after the repair", "Did not land", "left out: no packet filter",
		"not applicable: none was begun", "acks=<b>all",
		`"./history.bin"`, `"./plan.json"`, `"./logs/node%231.log"`, `"./order%201.html"`)
	lacks(t, page, `href="./scenario.yaml"`, "notes.txt", "<td>-1</td>", ">Consumer</th>",
		"<script", "src=", `href="http`, "url(", "@font-face", "ZgotmplZ")
}

func TestJSONKeepsTheResultAndHasNoNullList(t *testing.T) {
	var out strings.Builder
	must(t, WriteJSON(&out, &checker.Result{}))
	lacks(t, out.String(), "null")

	out.Reset()
	r := violating()
	must(t, WriteJSON(&out, r))
	if !reflect.DeepEqual(r, violating()) {
		t.Error("WriteJSON changed its argument")
	}
	var got checker.Result
	must(t, json.Unmarshal([]byte(out.String()), &got))
	r.Timeline = checker.Timeline{}
	r.Pages = nil
	r.Anomalies[0].Examples = []checker.Example{}
	r.Risks = []checker.Risk{}
	r.Incidents = []checker.Incident{}
	if !reflect.DeepEqual(&got, r) {
		t.Errorf("read back %+v, want %+v", got, *r)
	}
}

func TestNothingIsOverwritten(t *testing.T) {
	run := func(dir string) error { return WriteRun(dir, violating()) }
	suite := func(dir string) error { return WriteSuite(dir, everyOutcome()) }
	for name, write := range map[string]func(string) error{
		"result.json": run, "report.html": run, "order 1.html": run,
		"suite.json": suite, "junit.xml": suite, "index.html": suite,
	} {
		dir := t.TempDir()
		put(t, dir, name, "mine")
		if err := write(dir); !errors.Is(err, fs.ErrExist) {
			t.Errorf("%s: got %v, want fs.ErrExist", name, err)
		}
		if files, _ := os.ReadDir(dir); len(files) != 1 || read(t, dir, name) != "mine" {
			t.Errorf("%s: the folder changed: %v", name, files)
		}
	}
}

func TestPagesStayInTheRunFolder(t *testing.T) {
	for _, name := range []string{"../out.html", "logs/x.html", "", ".", "report.html"} {
		dir := filepath.Join(t.TempDir(), "run")
		r := passing()
		must(t, os.Mkdir(dir, 0o777))
		r.Pages = map[string][]byte{name: nil}
		err := WriteRun(dir, r)
		if files, _ := os.ReadDir(dir); err == nil || len(files) > 0 {
			t.Errorf("page %q: got error %v and files %v", name, err, files)
		}
	}
}

func TestSuitePage(t *testing.T) {
	dir := t.TempDir()
	put(t, dir, "keyed/report.html", "")
	must(t, WriteSuite(dir, everyOutcome()))
	page := read(t, dir, "index.html")
	has(t, page, `"./keyed/report.html"`, "it needs replication", "ordeal verify acks-1-failover --cluster docker",
		"ERROR no space left", "the final read did not finish")
	lacks(t, page, "payments/report.html", "<script", "ZgotmplZ")
	if strings.Index(page, "payments") > strings.Index(page, "keyed") {
		t.Error("a surprise comes after a pass")
	}
}

func TestSuiteJSON(t *testing.T) {
	var out strings.Builder
	must(t, WriteSuiteJSON(&out, everyOutcome()))
	var doc struct {
		Version int
		Runs    []map[string]any
		Totals  map[string]float64
	}
	must(t, json.Unmarshal([]byte(out.String()), &doc))
	totals := map[string]float64{
		"runs": 7, "as_expected": 3, "unexpected": 2, "skipped": 1, "errors": 1, "seconds": 171.5,
	}
	skip := map[string]any{
		"scenario": "acks-1-failover", "kafka": "", "dir": "", "expected": "violation: lost-write",
		"status": "skipped", "detail": "it needs replication", "seconds": 0.0, "result": nil,
	}
	if doc.Version != 1 || !reflect.DeepEqual(doc.Totals, totals) || !reflect.DeepEqual(doc.Runs[3], skip) {
		t.Errorf("got version %d, totals %v, skip %v", doc.Version, doc.Totals, doc.Runs[3])
	}
}

func TestJUnit(t *testing.T) {
	dir := t.TempDir()
	must(t, WriteSuite(dir, everyOutcome()))
	text := read(t, dir, "junit.xml")
	has(t, text, `<testsuite name="ordeal" tests="7" failures="2" errors="1" skipped="1" time="171.500">`,
		`<skipped message="it needs replication">`, `classname="ordeal.kafka-4_3_1"`)

	var doc struct {
		Cases []struct {
			Name  string                     `xml:"name,attr"`
			Child struct{ XMLName xml.Name } `xml:",any"`
		} `xml:"testsuite>testcase"`
	}
	must(t, xml.Unmarshal([]byte(text), &doc))
	got := map[string]string{}
	for _, c := range doc.Cases {
		got[c.Name] = c.Child.XMLName.Local
	}
	want := map[string]string{
		"keyed": "system-out", "add-partitions": "system-out", "cut-short": "system-out", "acks-1-failover": "skipped",
		"commit-after": "failure", "payments": "failure", "retry-duplicate": "error",
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
