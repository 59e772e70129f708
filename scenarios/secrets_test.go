package scenarios

import (
	"reflect"
	"strings"
	"testing"
)

const withSecrets = `claim: {order: key}
name: "null"
Application:
  Command: [app, --password, &pw made-up-1, "  two\n lines", "", "~", "- a: b #c"]
  env: {A_TOKEN: *pw, B_TOKEN: "made-up-2 \"\n"}
faults: {kind: command, run: "https://u:made-up-3@h", repair: [x]}
fix:
  application: {env: {A_TOKEN: made-up-4, B_TOKEN: ~}}
  faults: [null]
`

// The copy in a run folder must be the scenario that ran.
func FuzzACopyWithoutSecretsMeansTheSame(f *testing.F) {
	f.Add(withSecrets)
	f.Add("claim: {order: key} # DB_PASSWORD: old\nconsumers:\nfaults: []")
	f.Fuzz(func(t *testing.T, text string) {
		for _, o := range []Options{{}, {Fixed: true}} {
			s, err := Parse("a.yaml", []byte(text), o)
			if err != nil {
				return
			}
			again, err := parseWith(s.Secrets, "a.yaml", s.Source, o)
			if err != nil || !reflect.DeepEqual(s, again) {
				t.Fatalf("%v\n%s\n%+v\n%+v", err, s.Source, s, again)
			}
		}
	})
}

func TestSecretsLeaveTheSourceAndOutliveAnEdit(t *testing.T) {
	s, err := Parse("a.yaml", []byte(withSecrets), Options{Fixed: true})
	if err != nil {
		t.Fatal(err)
	}
	edited, err := s.Edit(func(*Scenario) {})
	if err != nil {
		t.Fatal(err)
	}
	if both := string(s.Source) + string(edited.Source); strings.Contains(both, "made-up") {
		t.Error(both)
	}
	got := edited.Workload.Application[0].Env["A_TOKEN"]
	if got != "${secret:A_TOKEN_2}" || edited.Secrets["A_TOKEN_2"] != "made-up-4" {
		t.Error(got, edited.Secrets)
	}
}

func TestTheCatalogueKeepsItsComments(t *testing.T) {
	t.Setenv("A_PASSWORD", "kafka")
	all, err := Catalogue()
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range all {
		if strings.HasPrefix(string(s.Source), hiddenHeading) {
			t.Error(s.Name)
		}
	}
}

func TestAnErrorDoesNotRepeatAMistypedSecret(t *testing.T) {
	for _, env := range []string{
		"DB_PASSWORD=Zq1", "DB_PASSWORD:Zq1", "DB_PASSWORD Zq1", "DB_PASSWORD: !Zq1 ", "DB_PASSWORD: !Zq1 Zq2",
		"DB_PASSWORD=Zq1: a", "DB_PASSWORD: a,Zq1", "A: b, DB_PASSWORD=Zq1", "DB_PASSWORD=Zq1, DB_PASSWORD=Zq1",
	} {
		_, err := Parse("a.yaml", []byte("claim: {order: key}\napplication: {command: [x], env: {"+env+"}}"), Options{})
		if err == nil || strings.Contains(err.Error(), "Zq") || !strings.HasPrefix(err.Error(), "a.yaml:2:") {
			t.Errorf("%s: %v", env, err)
		}
	}
}
