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

// values tracks which of a file's properties the model has used. It parses a topic's, as a library does a client's.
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

// text returns a value in lower case, and refuses a placeholder.
func (v *values) text(name string) string {
	v.err = cmp.Or(v.err, v.known[name].Resolved())
	return strings.ToLower(v.value(name))
}

// oneOf returns one of the choices.
func (v *values) oneOf(name, otherwise string, choices ...string) string {
	if !v.has(name) {
		return otherwise
	}
	given := v.text(name)
	if slices.Contains(choices, given) {
		v.honoured[name] = given
		return given
	}
	v.refuse(name, "its value must be one of %s%s", strings.Join(choices, ", "), syntaxHint(given))
	return otherwise
}

// syntaxHint returns a clause for a value that holds more than was meant, or "".
func syntaxHint(value string) string {
	switch {
	case strings.Contains(value, " sensitive="):
		return "; of what kafka-configs prints, keep only NAME=VALUE on each line"
	case strings.ContainsAny(value, `#"'`):
		return "; in a properties file, quotes and a # after the value are part of it"
	}
	return ""
}

func (v *values) boolean(name string, otherwise bool) bool {
	return v.oneOf(name, strconv.FormatBool(otherwise), "true", "false") == "true"
}

// asWritten returns a number as the file has it. It returns NaN for a placeholder, so that no comparison holds.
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
	// valid is the least value that Kafka accepts.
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
		v.refuse(name, "its value must be a number from %d to %d%s", l.valid, math.MaxInt32, syntaxHint(v.value(name)))
		return l.low
	}
	n := min(max(int(given), l.low), l.high)
	v.honoured[name] = strconv.Itoa(n)
	if n != int(given) {
		v.honoured[name] = fmt.Sprintf("%d (run as %d)", int(given), n)
	}
	return n
}

// long returns a number of 64 bits, if the file gives one. A placeholder that has no value here cannot be modelled.
func (v *values) long(name string, least int64) (_ int64, given bool) {
	if !v.has(name) {
		return 0, false
	}
	if v.known[name].Resolved() != nil {
		v.cannotModel(name, noClaim, "its placeholder has no value here, so the run has Kafka's default")
		return 0, false
	}
	n, err := strconv.ParseInt(strings.TrimSpace(v.value(name)), 10, 64)
	if err != nil {
		v.refuse(name, "its value must be a whole number%s", syntaxHint(v.value(name)))
	} else if n < least {
		v.refuse(name, "its value must be %d or more", least)
	}
	return n, err == nil
}

func (v *values) cannotModel(name string, i impact, why string) {
	v.unmodelled[name] = Setting{Role: v.role, Name: displayName(v.known[name]), Why: why, impact: i}
}

// settings says what became of each of the file's properties.
func (v *values) settings() (honoured, ignored, unmodelled []Setting) {
	for _, name := range slices.Sorted(maps.Keys(v.known)) {
		p := v.known[name]
		if why, listed := plugins[name]; listed && !onlyObserves(p.Value) {
			v.cannotModel(name, allClaims, why)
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
