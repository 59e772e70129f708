package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
	"github.com/ordeal-harness/ordeal/internal/util/console"
	"github.com/ordeal-harness/ordeal/reports"
)

// printJSON writes the one JSON document.
func (a *app) printJSON(document any) error {
	a.answered = true
	out := json.NewEncoder(a.stdout)
	out.SetIndent("", "  ")
	return out.Encode(document)
}

// answer writes a document with --json, and else text.
func (a *app) answer(document any, text string) error {
	if a.json {
		return a.printJSON(document)
	}
	_, err := fmt.Fprintln(a.stdout, console.Lines(text))
	return err
}

// verdict prints a result, and makes its verdict the exit code.
func (a *app) verdict(r *checker.Result, reportPath string) error {
	a.console.Clear()
	a.code = exit.OfVerdict(r.Verdict)
	a.answered = true
	if a.json {
		return reports.WriteJSON(a.stdout, r)
	}
	return reports.WriteVerdict(a.stdout, r, reportPath, console.Color(a.stdout))
}

// verdictWith is verdict with one more field in the document, or more lines of text.
func (a *app) verdictWith(r *checker.Result, reportPath, field string, value any, text string) error {
	if !a.json {
		return errors.Join(a.verdict(r, reportPath), a.answer(nil, "\n"+text))
	}
	a.code = exit.OfVerdict(r.Verdict)
	var result bytes.Buffer
	var document map[string]json.RawMessage
	err := errors.Join(reports.WriteJSON(&result, r), json.Unmarshal(result.Bytes(), &document))
	if err == nil {
		document[field], err = json.Marshal(value)
	}
	return errors.Join(err, a.printJSON(document))
}

// printEntry prints one run of a suite. If stdout fails, so does the printing of the totals, which reports it.
func (a *app) printEntry(e reports.Entry) {
	_ = reports.WriteEntry(a.stdout, e, console.Color(a.stdout))
}

// totals prints a suite's totals, and the path of its page in dir, unless dir is empty.
func (a *app) totals(s reports.Suite, dir string) error {
	a.console.Clear()
	a.answered = true
	if a.json {
		return reports.WriteSuiteJSON(a.stdout, s)
	}
	page := ""
	if dir != "" {
		page = filepath.Join(dir, "index.html")
	}
	return reports.WriteTotals(a.stdout, s, page, console.Color(a.stdout))
}
