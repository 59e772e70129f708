package run

import (
	"os"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
	"github.com/ordeal-harness/ordeal/internal/util/child"
	"github.com/ordeal-harness/ordeal/internal/util/secret"
	"github.com/ordeal-harness/ordeal/scenarios"
)

// hideFaults takes the secrets out of faults that came from a stored plan, and not through the loader.
func hideFaults(s *scenarios.Scenario) {
	s.Faults = slices.Clone(s.Faults)
	for i := range s.Faults {
		for _, argv := range []*[]string{&s.Faults[i].Command, &s.Faults[i].Repair} {
			if texts := secret.Arguments(*argv); len(texts) > 0 {
				s.Secrets, *argv = secret.Hide(texts, s.Secrets, os.Environ()), nil
				for _, t := range texts {
					*argv = append(*argv, t.Value)
				}
			}
		}
	}
}

// Secrets returns all that the job must fill in and mask, with those of given, which the user's flags
// hold. Its error names the variables that have no value.
func (j *Job) Secrets(given []secret.Text) (*secret.Set, error) {
	set := secret.New(os.Environ(), j.Scenario.Secrets)
	set.Withhold(child.PasswordVariable)
	set.Learn(given)
	var missing []string
	if a := j.Scenario.Workload.Application; a != nil {
		texts := append(secret.Arguments(a.Command), secret.Text{Value: a.Record, Script: true})
		for _, name := range []string{"BOOTSTRAP", "INPUT", "OUTPUT", "GROUP", "INSTANCE"} {
			texts = append(texts, secret.Text{Name: "ORDEAL_" + name}) // the application is given these
		}
		for name, value := range a.Env {
			texts = append(texts, secret.Text{Name: name, Value: value})
		}
		missing = set.Learn(texts)
	}
	for _, f := range j.plan.Faults {
		if f.LeftOut == "" {
			texts := append(secret.Arguments(f.Command), secret.Arguments(f.Repair)...)
			missing = append(missing, set.Learn(texts)...)
		}
	}
	switch slices.Sort(missing); {
	case slices.Contains(missing, child.PasswordVariable):
		return nil, exit.Usage("%s names %s, which Ordeal gives to no program; use another variable",
			j.Scenario.Name, child.PasswordVariable)
	case len(missing) > 0:
		return nil, exit.Usage("%s needs a value for %s: set each in the environment, "+
			"since a run folder keeps no secret. For the plain text ${NAME}, write $${NAME}",
			j.Scenario.Name, strings.Join(slices.Compact(missing), ", "))
	}
	return set, nil
}

// maskedError keeps an error's exit code, and takes the secrets out of its text.
type maskedError struct {
	error
	secrets *secret.Set
}

func (e maskedError) Error() string { return e.secrets.MaskMessage(e.error.Error()) }
func (e maskedError) Unwrap() error { return e.error }
