package reports

import (
	"cmp"
	"slices"

	"golang.org/x/mod/semver"
)

// matrix has a row for each scenario and a column for each version of Kafka.
type matrix struct {
	Versions []string
	Rows     []matrixRow
	Legend   []badge
}

type matrixRow struct {
	Name  string
	Cells [][]mark
}

// Matrix returns nil unless some scenario ran on two versions. Its rows have surprises first. It leaves out what is
// not a run of this suite.
func (v suiteView) Matrix() *matrix {
	other := func(e entryView) bool { return e.outcome == missing || e.earlier }
	entries := slices.DeleteFunc(v.SurprisesFirst(), other)
	m := &matrix{}
	for _, e := range entries {
		m.Versions = append(m.Versions, e.Kafka)
	}
	m.Versions = slices.Compact(slices.SortedFunc(slices.Values(m.Versions), compareKafka))
	rows := map[string]int{}
	first := map[string]string{}
	needed := false
	for _, e := range entries {
		if _, known := rows[e.Name]; !known {
			rows[e.Name] = len(m.Rows)
			first[e.Name] = e.Kafka
			m.Rows = append(m.Rows, matrixRow{e.Name, make([][]mark, len(m.Versions))})
		}
		label := e.Badge.Word
		if e.Seed != "" {
			label += ", with seed " + e.Seed
		}
		cell := &m.Rows[rows[e.Name]].Cells[slices.Index(m.Versions, e.Kafka)]
		*cell = append(*cell, mark{e.Badge, label, e.Report})
		if !slices.Contains(m.Legend, e.Badge) {
			m.Legend = append(m.Legend, e.Badge)
		}
		needed = needed || first[e.Name] != e.Kafka
	}
	if !needed {
		return nil
	}
	return m
}

// compareKafka puts 4.9 before 4.10.
func compareKafka(a, b string) int { return cmp.Or(semver.Compare("v"+a, "v"+b), cmp.Compare(a, b)) }
