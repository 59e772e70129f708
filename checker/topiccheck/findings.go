package topiccheck

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/ordeal-harness/ordeal/internal/util/usertext"
)

// findings gathers what the checks find, by kind.
type findings struct {
	proven, suggested map[string]*Anomaly
	examined          map[string]int64
	excused           []Excuse
	// doubts has the distinct reasons why each kind is only suggested.
	doubts      map[string][]string
	notes       []string
	maxExamples int
	// splitOutputs counts the entities that reached several partitions of the output.
	splitOutputs int64
}

func newFindings(maxExamples int) findings {
	return findings{
		proven: map[string]*Anomaly{}, suggested: map[string]*Anomaly{}, examined: map[string]int64{},
		doubts: map[string][]string{}, excused: []Excuse{}, notes: []string{}, maxExamples: maxExamples,
	}
}

// report counts records of an anomaly, which is proven if doubt is empty. It calls example only if there is room.
func (f *findings) report(kind string, count int64, doubt string, example func() Example) {
	all := f.proven
	if doubt != "" {
		all = f.suggested
		if !slices.Contains(f.doubts[kind], doubt) {
			f.doubts[kind] = append(f.doubts[kind], doubt)
		}
	}
	a := all[kind]
	if a == nil {
		a = &Anomaly{Kind: kind, Meaning: kinds[kind].meaning, Examples: []Example{}}
		all[kind] = a
	}
	a.Count = sum(a.Count, count)
	if len(a.Examples) < f.maxExamples {
		e := example()
		e.Unproven = doubt
		a.Examples = append(a.Examples, e)
	}
}

func (f *findings) excuse(kind string, count int64, why string) {
	i := slices.IndexFunc(f.excused, func(e Excuse) bool { return e.Kind == kind && e.Why == why })
	if i < 0 {
		i = len(f.excused)
		f.excused = append(f.excused, Excuse{Kind: kind, Why: why})
	}
	f.excused[i].Count = sum(f.excused[i].Count, count)
}

// sum adds two counts, and stops at the largest.
func sum(a, b int64) int64 { return a + min(b, math.MaxInt64-a) }

func (l *Log) position(row int) Position {
	return Position{Partition: l.partitionOf(row).number, Offset: l.offset.At(row)}
}

func (l *Log) show(row int) Shown {
	s := Shown{
		ID: text(l.ids.at(l.id.Int(row))), Key: text(l.entities.at(l.entity.Int(row))),
		Position: l.position(row), Time: timeOf(l.time.At(row)),
	}
	if l.hasSeq(row) {
		s.Seq = new(l.seq.At(row))
	}
	return s
}

// timeOf returns the zero time for NoTime, and for a year that JSON's times cannot hold.
func timeOf(milliseconds int64) time.Time {
	if t := time.UnixMilli(milliseconds).UTC(); milliseconds >= 0 && t.Year() <= 9999 {
		return t
	}
	return time.Time{}
}

// maxText bounds a key or an id in a result.
const maxText = 256

// text spells out a key or an id that is not UTF-8, which JSON would make look like others.
func text(raw []byte) string {
	s := string(raw)
	if !utf8.ValidString(s) {
		s = usertext.Escape(s)
	}
	if utf8.RuneCountInString(s) > maxText {
		s = string([]rune(s)[:maxText]) + "…"
	}
	return s
}

// name is how a sentence calls a record.
func (s Shown) name() string {
	switch {
	case s.Seq == nil:
		return "id " + strconv.Quote(s.ID)
	case s.ID == "":
		return fmt.Sprint("seq ", *s.Seq)
	}
	return fmt.Sprintf("seq %d (id %q)", *s.Seq, s.ID)
}

// subject begins a sentence about a record.
func (s Shown) subject() string {
	if s.Key == "" {
		return "The record with " + s.name()
	}
	return fmt.Sprintf("Key %q: %s", s.Key, s.name())
}

func (p Position) String() string {
	return fmt.Sprintf("partition %d offset %d", p.Partition, p.Offset)
}
