package audit

import (
	"os"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"
)

// TestTheAnswerToEachCase also applies each unsafe case's patch, and reads the files again.
func TestTheAnswerToEachCase(t *testing.T) {
	text, err := os.ReadFile("testdata/answers.yaml")
	if err != nil {
		t.Fatal(err)
	}
	var answers []struct {
		File, Role, Client, Ignore string
		Refused, Open, Shows       []string
	}
	if err := yaml.Unmarshal(text, &answers); err != nil || len(answers) == 0 {
		t.Fatal(err)
	}
	for _, want := range answers {
		t.Run(want.File, func(t *testing.T) {
			dir := t.TempDir()
			if err := os.CopyFS(dir, os.DirFS("testdata/cases")); err != nil {
				t.Fatal(err)
			}
			r := Request{Producer: want.File, Consumer: want.File, Client: want.Client}
			r.Ignore = strings.Fields(want.Ignore)
			switch want.Role {
			case producer:
				r.Consumer = "safe-consumer.properties"
			case consumer:
				r.Producer = "safe-producer.properties"
			}
			a, err := New(r.in(dir))
			if (err != nil) != (want.Refused != nil) {
				t.Fatalf("the error is %v", err)
			}
			if err != nil {
				mustShow(t, err.Error(), want.Refused...)
				return
			}
			mustShow(t, a.Report.Text(""), want.Shows...)
			leavesOpen(t, a, want.Open...)
			if want.Open == nil {
				return
			}
			f := a.fix()
			if f == nil || f.patch == nil || f.patch.Error != "" {
				t.Fatalf("the fix is %+v", f)
			}
			gitApply(t, f.patch)
			if a, err = New(r.in(dir)); err != nil {
				t.Fatal(err)
			}
			leavesOpen(t, a)
		})
	}
}
