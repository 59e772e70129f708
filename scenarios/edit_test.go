package scenarios

import (
	"path/filepath"
	"reflect"
	"testing"
)

func TestAnEditThatChangesNothingLosesNothing(t *testing.T) {
	all, err := Catalogue()
	files, _ := filepath.Glob("../[de]*/*/*.yaml") // the docs' and the examples'
	if err != nil || len(files) < 6 {
		t.Fatal(err, files)
	}
	for _, file := range append(files, "../docs/library-defaults.yaml") {
		s, err := Load(file, Options{})
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, s)
	}
	odd, err := Parse("odd", []byte(`
claim: {order: key}
producers: {rate: unlimited, key-names: ["null", "a: b", "#", " x", "~", "1e3"], handover: {}, config: {retries: 0}}
faults: [{kind: power-loss}, {kind: power-loss, percent: 50}, {kind: delay, latency: 1s}]
`), Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range append(all, odd) {
		again, err := s.Edit(func(*Scenario) {}, "two\nlines")
		if err != nil {
			t.Fatal(s.Name, err)
		}
		source := again.Source
		again.Source = s.Source
		again.Summary = s.Summary
		again.Section = s.Section
		again.Suites = s.Suites
		again.HasFix = s.HasFix
		if !reflect.DeepEqual(again, s) {
			t.Errorf("%s becomes\n%s", s.Name, source)
		}
	}
}
