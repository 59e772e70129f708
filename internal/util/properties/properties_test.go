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
	const badEscape = `\u needs four hexadecimal digits; write \\ for a backslash`
	for text, want := range map[string]string{
		"a=1\nb : 2\nc 3\n  d\t=  4  \ne":     "1 a=1|2 b=2|3 c=3|4 d=4|5 e=",
		"# a=1\n! b=2\n\n  # c=3 \\\nd=4":     "5 d=4",
		"a=1,\\\n    2,\\  \n\t3\nb=x\\\\\nc": `1 a=1,2,3|4 b=x\|5 c=`,
		"a=\\\n# not a comment\nb=\\":         "1 a=# not a comment|3 b=",
		`a\ b\=c=\u0061\ud83d\ude00\q\t.`:     "1 a b=c=a😀q\t.",
		"a==1\nb :=2\nc=1 # no comment":       "1 a==1|2 b==2|3 c=1 # no comment",
		"ac\\\n  ks \\\n  =0\n\\\n#b=1\nc=2":  "1 acks=0|6 c=2",
		"a=1\nb=c:\\users":                    "f.properties:2: " + badEscape,
		"a=\\u00":                             "f.properties:1: " + badEscape,
	} {
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		crlf := strings.ReplaceAll(text, "\n", "\r\n")
		cr := strings.ReplaceAll(text, "\n", "\r")
		for _, saved := range []string{text, "\ufeff" + text, crlf, cr, wide} {
			if got := flat(t, "f.properties", saved); got != want {
				t.Errorf("%q gives %q, want %q", saved, got, want)
			}
		}
	}
}

func TestEncodings(t *testing.T) {
	const refused = "f.properties is not text in UTF-8, or in UTF-16 with a byte-order mark; save it as UTF-8"
	for _, c := range []struct{ name, file, want string }{
		{"ISO 8859-1", "# r\xe9glages de l'\xe9t\xe9\nacks=0\n# caf\xe9\na=1", "2 acks=0|4 a=1"},
		{"UTF-16 with no mark", "a\x00=\x001\x00", refused},
		{"UTF-32", "\xff\xfe\x00\x00a\x00\x00\x00", refused},
		{"gzip", "\x1f\x8b\x08\x00", refused},
	} {
		if got := flat(t, "f.properties", c.file); got != c.want {
			t.Errorf("%s gives %q, want %q", c.name, got, c.want)
		}
	}
}

func TestYAML(t *testing.T) {
	const (
		invalid  = "this is not valid YAML; check the indentation, quotes and aliases from here on"
		notKeys  = "expected YAML keys, such as `spring:`; a file of name=value lines needs the ending .properties"
		tooLarge = "with its aliases the file has more than 100000 values, " +
			"or a name of more than 1000 bytes, the limits"
	)
	for _, c := range []struct{ text, want string }{
		{"spring:\n  kafka:\n    a.b: [x, y]\n---\n# none\n---\nc: 1", "3 spring.kafka.a.b=x,y|7 c=1"},
		{"base: &b {acks: 1}\np:\n  acks: all\n  <<: *b", "1 base.acks=1|1 p.acks=1|3 p.acks=all"},
		{"version: @project.version@", "1 version=${project.version}"},
		{"a: b\nc: \"hunter2\n", "f.yml:2: " + invalid},
		{"a: b\nc: *hunter2\n", "f.yml:2: " + invalid},
		{"acks=1\n", "f.yml:1: " + notKeys},
		{"a: &a {b: *a}", "f.yml:1: " + tooLarge},
	} {
		if got := flat(t, "f.yml", c.text); got != c.want {
			t.Errorf("%q gives %q, want %q", c.text, got, c.want)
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
