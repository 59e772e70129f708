package properties

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func flat(t *testing.T, path, text string) string {
	t.Helper()
	all, err := Parse(path, []byte(text))
	if err != nil {
		return err.Error()
	}
	var lines []string
	for _, p := range all {
		lines = append(lines, fmt.Sprintf("%d %s=%s", p.Line, p.Name, p.Value))
	}
	return strings.Join(lines, "|")
}

func TestJavaSyntax(t *testing.T) {
	for text, want := range map[string]string{
		"a=1\nb : 2\nc 3\n  d\t=  4  \ne":     "1 a=1|2 b=2|3 c=3|4 d=4|5 e=",
		"# a=1\n! b=2\n\n  # c=3 \\\nd=4":     "5 d=4",
		"a=1,\\\n    2,\\  \n\t3\nb=x\\\\\nc": `1 a=1,2,3|4 b=x\|5 c=`,
		"a=\\\n# not a comment\nb=\\":         "1 a=# not a comment|3 b=",
		`a\ b\=c=\u0061\ud83d\ude00\q\t.`:     "1 a b=c=a😀q\t.",
		"a==1\nb :=2\nc=1 # no comment":       "1 a==1|2 b==2|3 c=1 # no comment",
		"a=1\nb=c:\\users":                    `f.properties:2: \u needs four hexadecimal digits; write \\ for a backslash`,
		"a=\\u00":                             `f.properties:1: \u needs four hexadecimal digits; write \\ for a backslash`,
	} {
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		for _, saved := range []string{text, "\ufeff" + text, strings.ReplaceAll(text, "\n", "\r\n"), strings.ReplaceAll(text, "\n", "\r"), wide} {
			if got := flat(t, "f.properties", saved); got != want {
				t.Errorf("%q gives %q, want %q", saved, got, want)
			}
		}
	}
}

func TestYAML(t *testing.T) {
	for text, want := range map[string]string{
		"spring:\n  kafka:\n    a.b: [x, y]\n---\n# none\n---\nc: 1": "3 spring.kafka.a.b=x,y|7 c=1",
		"base: &b {acks: 1}\np:\n  acks: all\n  <<: *b":              "1 base.acks=1|1 p.acks=1|3 p.acks=all",
		"a: b\nc: \"hunter2\n":                                       "f.yml:2: this is not valid YAML; check the indentation, quotes and aliases from here on",
		"version: @project.version@":                                 "1 version=${project.version}",
		"acks=1\n":                                                   "f.yml:1: expected YAML keys, such as `spring:`; a file of name=value lines needs the ending .properties",
		"a: &a {b: *a}":                                              "f.yml:1: with its aliases the file has more than 100000 values, or a name of more than 1000 bytes, the limits",
	} {
		if got := flat(t, "f.yml", text); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func FuzzProperties(f *testing.F) {
	f.Add("a = b\\\n c\n!d\ne:\\u0041", false)
	f.Add("spring:\n  kafka: &k {a: [1, 2]}\n  b:\n    <<: [*k]\n---\nc: 1", true)
	f.Fuzz(func(t *testing.T, text string, yaml bool) {
		all, _ := Parse(map[bool]string{true: "f.yml", false: "f.properties"}[yaml], []byte(text))
		for _, p := range all {
			if p.Line < 1 || p.Line > len(text)+1 {
				t.Errorf("%+v", p)
			}
		}
	})
}
