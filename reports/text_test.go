package reports

import (
	"encoding/xml"
	"reflect"
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/checker"
)

const awkward = "<x>]]>&\"\x1b[2J\r\x00\u009b\u202e\xff"

func TestPlain(t *testing.T) {
	for in, want := range map[string]string{
		`ключ 鍵 "a\b" �`: `ключ 鍵 "a\b" �`,
		"a\nb\tc":        `a\nb\tc`,
		awkward:          `<x>]]>&"\x1b[2J\r\x00\u009b\u202e\xff`,
	} {
		if got := escape(in); got != want {
			t.Errorf("escape(%q) = %q, want %q", in, got, want)
		}
	}
}

func TestNumber(t *testing.T) {
	for n, want := range map[int]string{0: "0", 999: "999", 1000: "1,000", -100: "-100", -1234567: "-1,234,567"} {
		if got := number(n); got != want {
			t.Errorf("number(%d) = %q, want %q", n, got, want)
		}
	}
}

// fillStrings puts awkward into the strings under v, so that a field added later is covered too. It
// spares those that would change which parts of a report are written.
func fillStrings(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		if v.Len() > 0 {
			v.SetString(awkward)
		}
	case reflect.Pointer:
		fillStrings(v.Elem())
	case reflect.Slice:
		for i := range v.Len() {
			fillStrings(v.Index(i))
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() && field.Name != "Verdict" && field.Name != "Status" {
				fillStrings(value)
			}
		}
	}
}

func TestUsersTextStaysText(t *testing.T) {
	suite := everyOutcome()
	fillStrings(reflect.ValueOf(&suite))
	var terminal, json, markup strings.Builder
	for _, e := range suite.Entries {
		must(t, WriteEntry(&terminal, e, false))
		if r := e.Result; r != nil {
			r.Settings = map[string]map[string]string{awkward: {awkward: awkward}}
			must(t, WriteVerdict(&terminal, r, awkward, false))
			markup.WriteString(pageOf(t, r))
		}
	}
	must(t, WriteTotals(&terminal, suite, awkward, false))
	must(t, WriteSuiteJSON(&json, suite))
	dir := t.TempDir()
	must(t, WriteSuite(dir, suite))
	markup.WriteString(read(t, dir, "index.html") + read(t, dir, "junit.xml"))

	lacks(t, terminal.String()+json.String()+markup.String(), "\x1b", "\r", "\x00", "\u009b", "\u202e", "\xff")
	lacks(t, markup.String(), "<x>", "]]>")
	has(t, terminal.String(), escape(awkward))

	var junit junitSuites
	must(t, xml.Unmarshal([]byte(read(t, dir, "junit.xml")), &junit))
	if got := junit.Suite.Cases[0].Name; got != escape(awkward) {
		t.Errorf("JUnit reads the name back as %q", got)
	}
	lacks(t, read(t, dir, "summary.md"), "<", "]]", "\x1b", "\u202e")
	f := throughput(t, passing().Timeline, []checker.Fault{{Kind: "</text><x>\x1b", Firings: []checker.Firing{{}}}})
	has(t, strings.Join(labels(t, string(f.Wide)), "\n"), `</text><x>\x1b`)
}
