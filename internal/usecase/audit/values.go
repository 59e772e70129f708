package audit

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// values parses the values of one file, and tracks which properties the model has used.
type values struct {
	*file
	// honoured holds each value as the run has it.
	honoured   map[string]string
	unmodelled map[string]Setting
	// err is the first error. A method that finds one still returns a usable value.
	err error
}

func newValues(f *file) *values {
	return &values{file: f, honoured: map[string]string{}, unmodelled: map[string]Setting{}}
}

func (v *values) refuse(name, format string, args ...any) {
	v.err = cmp.Or(v.err, v.known[name].Errorf(format, args...))
}

// firstGiven returns name if the file has it, and otherwise the other, so that an error can point to a line.
func (v *values) firstGiven(name, other string) string {
	if v.has(name) {
		return name
	}
	return other
}

// text returns a value in lower case, and refuses a placeholder.
func (v *values) text(name string) string {
	v.err = cmp.Or(v.err, v.known[name].Resolved())
	return strings.ToLower(v.value(name))
}

// oneOf returns one of the choices, each of which is a value and its other spellings, with spaces between.
func (v *values) oneOf(name, otherwise string, choices ...string) string {
	if !v.has(name) {
		return otherwise
	}
	given := v.text(name)
	var valid []string
	for _, choice := range choices {
		spellings := strings.Fields(choice)
		if slices.Contains(spellings, given) {
			v.honoured[name] = spellings[0]
			return spellings[0]
		}
		valid = append(valid, spellings[0])
	}
	hint := ""
	if strings.ContainsAny(given, `#"'`) {
		hint = "; in a properties file, quotes and a # after the value are part of it"
	}
	v.refuse(name, "its value must be one of %s%s", strings.Join(valid, ", "), hint)
	return otherwise
}

func (v *values) boolean(name string, otherwise bool) bool {
	choices := []string{"true", "false"}
	return v.oneOf(name, strconv.FormatBool(otherwise), choices...) == "true"
}

// asWritten returns a number as the file has it, for a rule about whether the library would start. It returns NaN for
// a placeholder, so that no comparison holds.
func (v *values) asWritten(name string, otherwise float64) float64 {
	if !v.has(name) {
		return otherwise
	}
	n, err := strconv.ParseFloat(v.value(name), 64)
	if err != nil {
		return math.NaN()
	}
	return n
}

// limits bound a numeric property.
type limits struct {
	// valid is the least value that a client accepts.
	valid int
	// low and high are the range in which a run of a few seconds can use it.
	low, high int
}

// number refuses a value that is not valid, and brings any other into the usable range.
func (v *values) number(name string, otherwise int, l limits) int {
	if !v.has(name) {
		return min(max(otherwise, l.low), l.high)
	}
	given, err := strconv.ParseFloat(v.text(name), 64)
	if err != nil || math.IsNaN(given) || given < float64(l.valid) || given > math.MaxInt32 {
		v.refuse(name, "its value must be a number from %d to %d", l.valid, math.MaxInt32)
		return l.low
	}
	n := min(max(int(given), l.low), l.high)
	v.honoured[name] = strconv.Itoa(n)
	if n != int(given) {
		v.honoured[name] = fmt.Sprintf("%d (run as %d)", int(given), n)
	}
	return n
}

// present honours a property whose value does not matter.
func (v *values) present(name string) bool {
	if v.value(name) == "" {
		return false
	}
	v.honoured[name] = "(set)"
	return true
}

func (v *values) cannotModel(name string, i impact, why string) {
	v.unmodelled[name] = Setting{Role: v.role, Name: displayName(v.known[name]), Why: why, impact: i}
}

// settings says what became of each of the file's properties.
func (v *values) settings() (honoured, ignored, unmodelled []Setting) {
	for _, name := range slices.Sorted(maps.Keys(v.known)) {
		p := v.known[name]
		if never, listed := neverModelled[name]; listed && p.Value != "" && !strings.EqualFold(p.Value, "false") {
			v.cannotModel(name, never.impact, never.why)
		}
		if s, found := v.unmodelled[name]; found {
			unmodelled = append(unmodelled, s)
		} else if value, found := v.honoured[name]; found {
			honoured = append(honoured, Setting{Role: v.role, Name: p.Name, Value: value})
		} else {
			ignored = append(ignored, Setting{Role: v.role, Name: displayName(p)})
		}
	}
	for _, p := range v.ignored {
		ignored = append(ignored, Setting{Role: v.role, Name: displayName(p)})
	}
	ownHonoured, gaps := v.frameworkSettings()
	honoured, unmodelled = append(honoured, ownHonoured...), append(unmodelled, gaps...)
	return honoured, ignored, unmodelled
}
