package reports

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/ordeal-harness/ordeal/checker"
)

// WriteJSON writes the bytes of result.json: one indented document and a newline. The lists
// "anomalies", "examples", "risks", "incidents", "checks" and "faults" are never null.
func WriteJSON(w io.Writer, r *checker.Result) error {
	return encodeJSON(w, withLists(r))
}

// WriteSuiteJSON writes the bytes of suite.json: "version" (1), the [Suite]'s own fields, "runs"
// and "totals". A run has the
// fields of its [Entry] in lower case; its "result" is as in result.json, or null. The totals are
// "runs", which counts every entry, "as_expected", "unexpected", "skipped", "errors" and "seconds".
func WriteSuiteJSON(w io.Writer, s Suite) error {
	doc := suiteJSON{
		Version: 1, Started: s.Started, Shard: s.Shard, Shards: s.Shards, Seed: s.Seed, Plan: s.Plan, Target: s.Target,
		Merged: s.Merged, Incomplete: s.Incomplete, Runs: []entryJSON{}, Totals: &totalsJSON{}, Seconds: s.Seconds,
	}
	for _, e := range s.Entries {
		switch outcomeOf(e) {
		case passed, failedAsExpected, inconclusiveAsExpected:
			doc.Totals.AsExpected++
		case unexpected, inconclusive:
			doc.Totals.Unexpected++
		case skipped:
			doc.Totals.Skipped++
		case errored, missing, notRun:
			doc.Totals.Errors++
			e.Status = Errored
		}
		doc.Totals.Runs++
		doc.Totals.Seconds += e.Seconds
		e.Result = withLists(e.Result)
		doc.Runs = append(doc.Runs, entryJSON(e))
	}
	return encodeJSON(w, doc)
}

// ReadSuiteJSON is the inverse of WriteSuiteJSON.
func ReadSuiteJSON(data []byte) (Suite, error) {
	var doc suiteJSON
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &doc); err != nil {
		return Suite{}, err
	}
	if doc.Runs == nil || doc.Totals == nil {
		return Suite{}, errors.New("it lacks the runs and totals of a suite of Ordeal's")
	}
	if doc.Version != 1 || doc.Shard < 0 || doc.Shard > doc.Shards || doc.Shards > MaxShards {
		return Suite{}, fmt.Errorf("it is of version %d and shard %d of %d, which this Ordeal does not read",
			doc.Version, doc.Shard, doc.Shards)
	}
	s := Suite{
		Started: doc.Started, Shard: doc.Shard, Shards: doc.Shards, Seed: doc.Seed, Plan: doc.Plan, Target: doc.Target,
		Merged: doc.Merged, Incomplete: doc.Incomplete, Seconds: doc.Seconds,
	}
	for _, run := range doc.Runs {
		s.Entries = append(s.Entries, upgradeEntry(Entry(run)))
	}
	return s, nil
}

type suiteJSON struct {
	Version    int         `json:"version"`
	Started    time.Time   `json:"started,omitzero"`
	Seconds    float64     `json:"seconds,omitempty"`
	Shard      int         `json:"shard,omitempty"`
	Shards     int         `json:"shards,omitempty"`
	Seed       int64       `json:"seed"`
	Plan       string      `json:"plan,omitempty"`
	Target     string      `json:"target,omitempty"`
	Merged     bool        `json:"merged,omitempty"`
	Incomplete string      `json:"incomplete,omitempty"`
	Runs       []entryJSON `json:"runs"`
	Totals     *totalsJSON `json:"totals"`
}

type totalsJSON struct {
	Runs       int     `json:"runs"`
	AsExpected int     `json:"as_expected"`
	Unexpected int     `json:"unexpected"`
	Skipped    int     `json:"skipped"`
	Errors     int     `json:"errors"`
	Seconds    float64 `json:"seconds"`
}

type entryJSON struct {
	Scenario        string          `json:"scenario"`
	Kafka           string          `json:"kafka"`
	Seed            *int64          `json:"seed,omitempty"`
	Dir             string          `json:"dir"`
	Expected        string          `json:"expected"`
	ExpectedVerdict string          `json:"expected_verdict,omitempty"`
	Status          string          `json:"status"`
	Detail          string          `json:"detail"`
	Seconds         float64         `json:"seconds"`
	Result          *checker.Result `json:"result"`
	Setup           string          `json:"setup,omitempty"`
	Source          string          `json:"source,omitempty"`
	Incomplete      bool            `json:"incomplete,omitempty"`
}

// withLists returns a copy of r in which a script can iterate over every list.
func withLists(r *checker.Result) *checker.Result {
	if r == nil {
		return nil
	}
	c := *r
	c.Anomalies = append([]checker.Anomaly{}, r.Anomalies...)
	c.Risks = append([]checker.Risk{}, r.Risks...)
	c.Incidents = append([]checker.Incident{}, r.Incidents...)
	c.Checks = append([]checker.Check{}, r.Checks...)
	c.Faults = append([]checker.Fault{}, r.Faults...)
	for i, a := range c.Anomalies {
		c.Anomalies[i].Examples = append([]checker.Example{}, a.Examples...)
	}
	return &c
}

// encodeJSON also escapes the control characters that JSON allows in a string, such as U+009B,
// since the document may go to a terminal.
func encodeJSON(w io.Writer, doc any) error {
	data, err := json.MarshalIndent(doc, "", "  ")
	if err != nil {
		return err
	}
	out := make([]byte, 0, len(data)+1)
	for _, r := range string(data) {
		if r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			out = fmt.Appendf(out, `\u%04x`, r)
		} else {
			out = utf8.AppendRune(out, r)
		}
	}
	_, err = w.Write(append(out, '\n'))
	return err
}
