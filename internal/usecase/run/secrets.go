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

// hideFaultSecrets takes the secrets out of faults that came from a stored plan, and not through the loader.
func hideFaultSecrets(s *scenarios.Scenario) {
	s.Faults = slices.Clone(s.Faults)
	for i, fault := range s.Faults {
		s.Faults[i] = fault.MapPrograms(func(argv []string) (hidden []string) {
			texts := secret.Arguments(argv)
			s.Secrets = secret.Hide(texts, s.Secrets, os.Environ())
			for _, text := range texts {
				hidden = append(hidden, text.Value)
			}
			return hidden
		})
	}
}

// secrets returns all that the job must fill in and mask, with those among the credentials. Its
// error names the variables that have no value.
func (j *Job) secrets(credentials []secret.Text) (*secret.Set, error) {
	set := secret.New(os.Environ(), j.Scenario.Secrets)
	set.Withhold(child.PasswordVariable)
	set.Learn(credentials)
	var missing []string
	for _, texts := range j.Scenario.Workload.ProgramTexts() {
		missing = append(missing, set.Learn(texts)...)
	}
	for _, f := range j.plan.Faults {
		if f.LeftOut != "" {
			continue
		}
		for _, program := range f.Programs() {
			texts := append(secret.Arguments(program.Run), secret.Arguments(program.Repair)...)
			missing = append(missing, set.Learn(texts)...)
		}
	}
	slices.Sort(missing)
	switch {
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

// masked keeps an error's exit code, and takes the secrets out of its text. It returns nil for nil.
func masked(err error, secrets *secret.Set) error {
	if err == nil {
		return nil
	}
	return maskedError{err, secrets.MaskMessage(err.Error())}
}

type maskedError struct {
	cause error
	text  string
}

func (e maskedError) Error() string { return e.text }
func (e maskedError) Unwrap() error { return e.cause }
