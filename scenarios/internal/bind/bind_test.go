package bind

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/ordeal-harness/ordeal/scenarios/internal/shape"
	"github.com/ordeal-harness/ordeal/scenarios/internal/tree"
)

type shout string

func (s *shout) UnmarshalText(text []byte) error {
	*s = shout(strings.ToUpper(string(text)))
	return nil
}

type part struct {
	Size   int               `yaml:"size" default:"3" min:"1" max:"7"`
	Config map[string]string `yaml:"config"`
}

type Lifted struct {
	Mode string `yaml:"mode" default:"slow" enum:"slow,Fast"`
}

type sample struct {
	Lifted `yaml:",inline"`
	Text   string         `yaml:"text"`
	On     bool           `yaml:"on" default:"true"`
	Small  int8           `yaml:"small"`
	Count  uint64         `yaml:"count"`
	Share  float64        `yaml:"share" max:"1"`
	Wait   *time.Duration `yaml:"wait" max:"1h"`
	Shout  shout          `yaml:"shout" enum:"A"`
	Ports  []int          `yaml:"ports" max:"9"`
	Part   part           `yaml:"part"`
	Extra  *part          `yaml:"extra"`
	Parts  []part         `yaml:"parts" default:"[{}]" max:"2"`
}

func decode(text string) (s sample, err error) {
	n, err := tree.Read([]byte(text))
	if err != nil {
		return s, err
	}
	err = Into(&s, shape.Of[sample](map[string][]string{"part.config": {"a.b"}}), n)
	return s, err
}

func TestValues(t *testing.T) {
	for text, change := range map[string]func(*sample){
		"{}":                                func(*sample) {},
		"{on: ~, part: , parts: , extra: }": func(*sample) {},
		"MODE: ' fast '":                    func(s *sample) { s.Mode = "Fast" },
		"text: ' Ab '":                      func(s *sample) { s.Text = " Ab " },
		"text: 3.10":                        func(s *sample) { s.Text = "3.10" },
		"on: 'False'":                       func(s *sample) { s.On = false },
		"on: off":                           func(s *sample) { s.On = false },
		"small: -010":                       func(s *sample) { s.Small = -10 },
		"count: '2_000'":                    func(s *sample) { s.Count = 2000 },
		"count: 2e3":                        func(s *sample) { s.Count = 2000 },
		"count: 2.0":                        func(s *sample) { s.Count = 2 },
		"share: .25":                        func(s *sample) { s.Share = 0.25 },
		"wait: 0":                           func(s *sample) { s.Wait = new(time.Duration(0)) },
		"wait: 1 M 30 s":                    func(s *sample) { s.Wait = new(90 * time.Second) },
		"shout: b":                          func(s *sample) { s.Shout = "B" },
		"ports: 9":                          func(s *sample) { s.Ports = []int{9} },
		"extra: {}":                         func(s *sample) { s.Extra = &part{Size: 3} },
		"parts: []":                         func(s *sample) { s.Parts = s.Parts[:0] },
		"parts: {size: 7}":                  func(s *sample) { s.Parts = []part{{Size: 7}} },
		"parts: [{size: 1}, {}]":            func(s *sample) { s.Parts = []part{{Size: 1}, {Size: 3}} },
		"part: {config: {A.B: 1.0}}":        func(s *sample) { s.Part.Config = map[string]string{"a.b": "1.0"} },
		"part: {config: {a.b: ~}}":          func(*sample) {},
		"parts: {config: {Any: x}}":         func(s *sample) { s.Parts[0].Config = map[string]string{"Any": "x"} },
	} {
		want := sample{Lifted: Lifted{"slow"}, On: true, Part: part{Size: 3}, Parts: []part{{Size: 3}}}
		change(&want)
		if got, err := decode(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\n got %+v, %v\nwant %+v", text, got, err, want)
		}
	}
}

func TestMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"mode: fats":                `mode: unknown value "fats"; did you mean "Fast"?`,
		"mode: zzzzzz":              `the nearest valid name is "slow", of slow, Fast`,
		"mode:":                     "mode: has no value; give one of slow, Fast",
		"on: 2":                     `on: expected true or false, found "2"`,
		"small: 128":                "out of range",
		"count: -1":                 "out of range",
		"count: 9007199254740993":   "out of range",
		"count: 1.5":                "expected a whole number",
		"count: 2,000":              "expected a whole number",
		"count: 2.000":              "2.000 is ambiguous",
		"share: .nan":               "expected a number",
		"share: NaN":                "expected a number",
		"share: 1.5":                "1.5 is too large; the limit is 1",
		"wait: 10":                  "10 is ambiguous without a unit; write 10s for seconds or 10ms",
		"wait: 1 0s":                "expected a duration",
		"wait: -1s":                 "is negative",
		"wait: 61m":                 "the limit is 1h",
		"ports: [1, 10]":            "ports.1: 10 is too large",
		"ports: [~]":                "ports.0: expected a whole number, found nothing",
		"text: [a]":                 "text: expected a single value, found a list",
		"part: 3":                   "part: expected a mapping with keys from size, config",
		"part: {size: 0}":           "part.size: 0 is too small; the least is 1",
		"part: {size:2}":            `put a colon and a space between "size" and its value`,
		"part: {config: {a.c: 1}}":  `Ordeal cannot honour the property "a.c" here; did you mean "a.b"?`,
		"part: {config: {a.b: }}":   "part.config.a.b: has no value",
		"part: {config: [a.b=1]}":   "expected a mapping of `name: value` pairs, found a list",
		"part: {mode: slow}":        "it belongs at the top level",
		"a.b: 1":                    "it belongs under part.config",
		"parts: [{}, {}, {}]":       "parts: has 3 items, and the limit is 2",
		"parts: [{}, {sise: null}]": `parts.1: unknown key "sise"; did you mean "size"?`,
	} {
		if _, err := decode(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s:\n got %v\nwant %s", text, err, want)
		}
	}
}
