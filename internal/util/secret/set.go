package secret

import (
	"maps"
	"slices"
)

// Set is the secrets of a run. A nil Set has none. It is safe for concurrent use once Learn has returned.
type Set struct {
	variables map[string]string
	patterns  map[string]pattern
}

// New returns the secrets of an environment, and those that a scenario holds, which outrank its variables.
func New(environ []string, held Values) *Set {
	s := &Set{map[string]string{}, map[string]pattern{}}
	for _, t := range Variables(environ) {
		s.variables[t.Name] = t.Value
	}
	for _, t := range inherited(environ) {
		s.add(t.Value)
	}
	maps.Copy(s.variables, held)
	for _, value := range held {
		s.add(value)
	}
	return s
}

// Withhold keeps a variable from being filled in. Its value is still masked.
func (s *Set) Withhold(name string) { delete(s.variables, name) }

// Learn adds the secrets that a program would be given. It returns the variables that have no value.
func (s *Set) Learn(texts []Text) (missing []string) {
	filled := fillAll(texts, func(v Part) (string, bool) {
		value, set := s.variables[v.Name]
		if v.marked {
			s.add(value)
		}
		// A CI system sets a secret that it lacks to nothing.
		if v.Operator == "" && (!set || value == "" && (v.marked || isSecret(v.Name))) {
			missing = append(missing, v.Name)
		}
		return value, set
	})
	for _, t := range secretsOf(filled) {
		s.add(t.Value)
	}
	slices.Sort(missing)
	return slices.Compact(missing)
}

// Program returns a program's arguments and its own NAME=VALUE pairs, with their variables filled in.
func (s *Set) Program(argv, env []string) (filledArgv, filledEnv []string) {
	for i, t := range fillAll(append(Arguments(argv), Variables(env)...), s.value) {
		if i < len(argv) {
			filledArgv = append(filledArgv, t.Value)
		} else {
			filledEnv = append(filledEnv, t.Name+"="+t.Value)
		}
	}
	return filledArgv, filledEnv
}

// Reveal fills in each ${secret:NAME} of a text, and nothing else.
func (s *Set) Reveal(text string) string { return Text{Value: text, Script: true}.fill(s.value) }

func (s *Set) value(v Part) (value string, set bool) {
	if s != nil {
		value, set = s.variables[v.Name]
	}
	return value, set
}

// fillAll looks for a variable among a program's own first, and then asks outer. In PATH=${PATH}:bin, a
// variable means the outer one of its own name.
func fillAll(texts []Text, outer lookup) []Text {
	own := map[string]Text{}
	for _, t := range texts {
		own[t.Name] = t
	}
	filled := slices.Clone(texts)
	for i, t := range texts {
		filled[i].Value = t.fill(func(v Part) (string, bool) {
			if other, found := own[v.Name]; found && !v.marked && v.Name != t.Name {
				return other.fill(outer), true
			}
			return outer(v)
		})
	}
	return filled
}
