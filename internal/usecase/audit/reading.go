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

// Setting is a property of a file, and what became of it.
type Setting struct {
	Role string `json:"role"`
	Name string `json:"name"`
	// Value is given only for one that is honoured, as the run has it.
	Value string `json:"value,omitempty"`
	// Why and Matters are given only for one that cannot be modelled.
	Why     string `json:"why,omitempty"`
	Matters bool   `json:"matters,omitempty"`
	stake   stake
}

// reading takes the values of one file, and keeps account of what it has looked at.
type reading struct {
	*file
	honoured   map[string]string
	unmodelled map[string]Setting
	err        error
}

func newReading(f *file) *reading {
	return &reading{file: f, honoured: map[string]string{}, unmodelled: map[string]Setting{}}
}

func (r *reading) has(name string) bool {
	_, given := r.set[name]
	return given
}

func (r *reading) refuse(name, format string, args ...any) {
	r.err = cmp.Or(r.err, r.set[name].Errorf(format, args...))
}

// text returns a value in lower case.
func (r *reading) text(name string) string {
	r.err = cmp.Or(r.err, r.set[name].Resolved())
	return strings.ToLower(r.set[name].Value)
}

// word returns one of the choices, each of which is a value and its other spellings, with spaces between.
func (r *reading) word(name, otherwise string, choices ...string) string {
	if !r.has(name) {
		return otherwise
	}
	var firsts []string
	for _, choice := range choices {
		spellings := strings.Fields(choice)
		if firsts = append(firsts, spellings[0]); slices.Contains(spellings, strings.ReplaceAll(r.text(name), "read-", "read_")) {
			r.honoured[name] = spellings[0]
			return spellings[0]
		}
	}
	hint := ""
	if strings.ContainsAny(r.text(name), `#"'`) {
		hint = "; in a properties file, quotes and a # after the value are part of it"
	}
	r.refuse(name, "its value must be one of %s%s", strings.Join(firsts, ", "), hint)
	return otherwise
}

func (r *reading) flag(name string, otherwise bool) bool {
	if r.spring { // its YAML has more words for them
		return r.word(name, strconv.FormatBool(otherwise), "true on yes", "false off no") == "true"
	}
	return r.word(name, strconv.FormatBool(otherwise), "true", "false") == "true"
}

// written returns a number as the file has it, for a rule about whether the library would start.
func (r *reading) written(name string, otherwise float64) float64 {
	if !r.has(name) {
		return otherwise
	}
	n, err := strconv.ParseFloat(r.set[name].Value, 64)
	if err != nil {
		return math.NaN() // no rule applies to a placeholder
	}
	return n
}

// number returns a value of at least least, brought into the range in which a run can use it.
func (r *reading) number(name string, otherwise, least, low, high int) int {
	if !r.has(name) {
		return min(max(otherwise, low), high)
	}
	text, unit := r.text(name), 1.0
	for suffix, size := range map[string]float64{"kb": 1 << 10, "mb": 1 << 20} {
		if digits, sized := strings.CutSuffix(text, suffix); sized && r.spring {
			text, unit = digits, size
		}
	}
	given, err := strconv.ParseFloat(text, 64)
	if given *= unit; err != nil || math.IsNaN(given) || given < float64(least) || given > math.MaxInt32 {
		r.refuse(name, "its value must be a number from %d to %d", least, math.MaxInt32)
		return low
	}
	n := min(max(int(given), low), high)
	if r.honoured[name] = strconv.Itoa(n); n != int(given) {
		r.honoured[name] = fmt.Sprintf("%d (run as %d)", int(given), n)
	}
	return n
}

// present honours a property whose value does not matter.
func (r *reading) present(name string) bool {
	if r.set[name].Value != "" {
		r.honoured[name] = "(set)"
	}
	return r.set[name].Value != ""
}

func (r *reading) cannotModel(name string, s stake, why string) {
	r.unmodelled[name] = Setting{Role: r.role, Name: shown(r.set[name]), Why: why, stake: s}
}

// account sorts all the file's properties.
func (r *reading) account() (honoured, ignored, unmodelled []Setting) {
	for _, name := range slices.Sorted(maps.Keys(r.set)) {
		p := r.set[name]
		if o, isOpaque := opaque[name]; isOpaque && p.Value != "" && !strings.EqualFold(p.Value, "false") {
			r.cannotModel(name, o.stake, o.why)
		}
		if s, found := r.unmodelled[name]; found {
			unmodelled = append(unmodelled, s)
		} else if value, found := r.honoured[name]; found {
			honoured = append(honoured, Setting{Role: r.role, Name: p.Name, Value: value})
		} else {
			ignored = append(ignored, Setting{Role: r.role, Name: shown(p)})
		}
	}
	for _, p := range r.others {
		ignored = append(ignored, Setting{Role: r.role, Name: shown(p)})
	}
	for _, p := range r.foreign {
		unmodelled = append(unmodelled, Setting{Role: r.role, Name: p.Name, stake: allClaims, Why: "it looks like a client's property, under a prefix that Ordeal does not know; write it by its plain name"})
	}
	for _, p := range r.unread {
		unmodelled = append(unmodelled, Setting{Role: r.role, Name: p.Name, stake: allClaims, Why: "it may hold more of Kafka's settings, and is not read; put those into the file"})
	}
	return honoured, ignored, unmodelled
}
