package secret

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Values holds the secrets that were taken out of a scenario, by the variable that stands for each.
type Values map[string]string

type hider struct {
	values Values
	// taken are the variables that the user's own texts name, and so cannot stand for anything else.
	taken map[string]bool
}

// Hide replaces each secret in texts with a variable, and returns held with those variables added.
// A copy of a secret under an ordinary name goes too, whether the secret is in texts or in environ.
func Hide(texts []Text, held Values, environ []string) Values {
	h := hider{Values{}, map[string]bool{}}
	maps.Copy(h.values, held)
	for _, t := range texts {
		t.fill(func(v Part) (string, bool) {
			h.taken[v.Name] = true
			return "", false
		})
	}
	// Variables go first, so that DB_PASSWORD keeps its name when an argument repeats its value.
	for _, arguments := range []bool{false, true} {
		for i, t := range texts {
			if arguments == (t.Name == "" || t.Name[0] == '-') {
				texts[i].Value = h.replace(t, t.find())
			}
		}
	}
	known := inherited(environ)
	for _, name := range slices.Sorted(maps.Keys(h.values)) {
		known = append(known, Text{Name: name, Value: h.values[name]})
	}
	known = slices.DeleteFunc(known, func(k Text) bool { return !distinctive(k.Value) })
	for i, t := range texts {
		texts[i].Value = h.replace(t, copies(t.Value, known))
	}
	if len(h.values) == 0 {
		return nil
	}
	return h.values
}

func copies(text string, known []Text) (spans []span) {
	for _, k := range known {
		for end := 0; strings.Contains(text[end:], k.Value); {
			start := end + strings.Index(text[end:], k.Value)
			end = start + len(k.Value)
			spans = append(spans, span{start, end, k.Name})
		}
	}
	return spans
}

// replace puts a variable in the place of each span.
func (h hider) replace(t Text, spans []span) string {
	var parts []span
	for _, s := range merged(spans) {
		parts = append(parts, literal(t.Value, s)...)
	}
	var out strings.Builder
	done := 0
	for _, part := range stillAScript(t, parts) {
		name := h.variable(part.name, t.Value[part.from:part.to])
		if name == t.Name && part.to-part.from == len(t.Value) {
			return "${" + name + "}"
		}
		out.WriteString(t.Value[done:part.from] + "${secret:" + name + "}")
		done = part.to
	}
	return out.String() + t.Value[done:]
}

// stillAScript leaves one space of a script whose secrets hold them all. Arguments may know a script only by
// a space, and without it Ordeal would fill in the variables that are the shell's.
func stillAScript(t Text, parts []span) []span {
	space := strings.IndexAny(t.Value, spaces)
	rest := cover(t.Value, parts)
	if !t.Script || space < 0 || !strings.Contains(rest, "${") || strings.ContainsAny(rest, spaces) {
		return parts
	}
	i := slices.IndexFunc(parts, func(s span) bool { return s.to > space })
	s := parts[i]
	parts = slices.Replace(parts, i, i+1, span{s.from, space, s.name}, span{space + 1, s.to, s.name})
	return slices.DeleteFunc(parts, func(s span) bool { return s.from == s.to })
}

// literal returns the parts of a span that are not filled in later, as "hunter2-" in "hunter2-{{instance}}".
// What only joins such parts, as in "Bearer ${TOKEN}", is no secret, but a default is.
func literal(text string, s span) (parts []span) {
	from := s.from
	endsDefault := map[int]bool{}
	for _, later := range syntax(text) {
		endsDefault[later[0]] = text[later[0]] == '}'
		if later[1] > s.from && later[0] < s.to {
			parts = append(parts, span{from, max(later[0], from), s.name})
			from = min(later[1], s.to)
		}
	}
	if parts == nil {
		return []span{s}
	}
	return slices.DeleteFunc(append(parts, span{from, s.to, s.name}), func(part span) bool {
		value := strings.ToLower(strings.Trim(text[part.from:part.to], ` "'=:`))
		return !distinctive(value) && (!endsDefault[part.to] || aSwitch.MatchString(value))
	})
}

// variable returns one that stands for value, with a name like the one that is suggested.
func (h hider) variable(suggested, value string) string {
	base := cmp.Or(variableFor(suggested), "SECRET")
	if base == "PWD" { // a replay would find the working directory there
		base = "PASSWORD"
	}
	if h.values[base] == value {
		return base
	}
	// Two passwords that are both "1" need not be the same password.
	for _, name := range slices.Sorted(maps.Keys(h.values)) {
		if h.values[name] == value && (distinctive(value) || strings.HasPrefix(name, base)) {
			return name
		}
	}
	name := base
	for n := 2; h.taken[name] || h.values[name] != ""; n++ {
		name = fmt.Sprintf("%s_%d", base, n)
	}
	h.values[name] = value
	return name
}

// merged sorts spans, and joins those that overlap.
func merged(spans []span) (apart []span) {
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Or(a.from-b.from, b.to-a.to) })
	for _, s := range spans {
		if last := len(apart) - 1; last >= 0 && s.from < apart[last].to {
			apart[last].to = max(apart[last].to, s.to)
		} else {
			apart = append(apart, s)
		}
	}
	return apart
}

// inherited returns the secrets of an environment. There USE_TOKEN=1 is a switch.
func inherited(environ []string) []Text {
	isSwitch := func(t Text) bool { return t.Value == "0" || t.Value == "1" }
	return slices.DeleteFunc(secretsOf(Variables(environ)), isSwitch)
}

func secretsOf(texts []Text) (secrets []Text) {
	for _, t := range texts {
		for _, s := range t.find() {
			secrets = append(secrets, Text{Name: s.name, Value: t.Value[s.from:s.to]})
		}
	}
	return secrets
}
