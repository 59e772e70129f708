package secret

import (
	"encoding/json"
	"html"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// hidden takes a program's variables and words, with | between them, and returns them as they are stored.
func hidden(env, argv string, environ ...string) (string, Values) {
	fields := func(text string) []string { return strings.FieldsFunc(text, func(r rune) bool { return r == '|' }) }
	texts := append(Variables(fields(env)), Arguments(fields(argv))...)
	held := Hide(texts, nil, environ)
	var stored []string
	for _, t := range texts {
		stored = append(stored, t.Value)
	}
	return strings.Join(stored, "|"), held
}

func TestWhatIsHidden(t *testing.T) {
	for _, c := range []struct{ env, argv, want string }{
		{"DB_PASSWORD=1|PGPASSWORD=a b|N=1", "", "${DB_PASSWORD}|${PGPASSWORD}|1"},
		{"apiKey=x|SECRET_KEY_BASE=y", "", "${secret:API_KEY}|${SECRET_KEY_BASE}"},
		{"DB=postgres://kafka:kafka@kafka/kafka", "", "postgres://kafka:${secret:DB_PASSWORD}@kafka/kafka"},
		{"", "x|redis://:p@ss@h|amqp://u:a/b@h", "x|redis://:${secret:PASSWORD}@h|amqp://u:${secret:PASSWORD_2}@h"},
		{"DSN=u:pw@tcp(db)/x", "", "u:${secret:DSN_PASSWORD}@tcp(db)/x"},
		{"", "x|--secret|a b|--token=c;d|-Ddb.password=e",
			"x|--secret|${secret:SECRET}|--token=${secret:TOKEN}|-Ddb.password=${secret:DB_PASSWORD}"},
		{"URL=jdbc:pg://h/d?user=u&password=pw&ssl=true", "",
			"jdbc:pg://h/d?user=u&password=${secret:PASSWORD}&ssl=true"},
		{`JAAS=M required username="u" password="p w";`, "", `M required username="u" password="${secret:PASSWORD}";`},
		{`J={"token": "a\"b", "n": 1}`, "", `{"token": "${secret:TOKEN}", "n": 1}`},
		{"", "sh|-c|PGPASSWORD='$pw' psql --token t1; x",
			"sh|-c|PGPASSWORD='${secret:PGPASSWORD}' psql --token ${secret:TOKEN}; x"},
		{"", "curl|-H|Authorization: Bearer abc|-u|me:hunter2",
			"curl|-H|Authorization: Bearer ${secret:AUTHORIZATION}|-u|me:${secret:PASSWORD}"},
		{"A_TOKEN=hunter2-{{instance}}", "", "${secret:A_TOKEN}{{instance}}"},
		{"DB_PASSWORD=hunter2", "mysql|-phunter2", "${DB_PASSWORD}|mysql|-p${secret:DB_PASSWORD}"},
		{"", "mysql|-pinherited-7", "mysql|-p${secret:CI_TOKEN}"},
		// The user's own ${DB_PASSWORD} must go on meaning the environment's.
		{"DB_PASSWORD=mine|OTHER=${DB_PASSWORD}", "", "${secret:DB_PASSWORD_2}|${DB_PASSWORD}"},
		{"DB_PASSWORD=kafka", "kafka-console.sh|--topic|kafka", "${DB_PASSWORD}|kafka-console.sh|--topic|kafka"},
	} {
		if got, _ := hidden(c.env, c.argv, "CI_TOKEN=inherited-7"); got != c.want {
			t.Errorf("%s %s\n got %s\nwant %s", c.env, c.argv, got, c.want)
		}
	}
}

func TestWhatIsNoSecret(t *testing.T) {
	for env, argv := range map[string]string{
		"PASSWORD_FILE=/a|TOKEN_URL=http://h:80/a@b|PWD=/a": "docker|run|-u|1000:1000",
		"PARTITION_KEY=id|MAX_TOKENS=5":                     "x|--key|k",
		"USE_TOKEN=true|DB_PASSWORD=":                       "x|--no-password|db",
		"A_TOKEN=${A_TOKEN}|AUTHORIZATION=Bearer ${T}":      "x|--password|--other",
		"A_SECRET={{group}}":                                `sh|-c|echo "password: pg://app:$DB_PASSWORD@db"`,
		"":                                                  `sh|-c|x --token "${t}" TOKEN=$(cat t)`,
	} {
		if got, held := hidden(env, argv); held != nil {
			t.Errorf("%v was taken, and left %s", held, got)
		}
	}
}

func TestVariablesAreFilledInExceptInScripts(t *testing.T) {
	set := New([]string{"A=inherited", "PATH=/bin", "B=${A}"}, Values{"HELD": "held"})
	for argv, want := range map[string]string{
		"x|${A}|--b=${B}|$${A}|$A|${a.b}|${A:c}":     "x|inherited|--b=${A}|${A}|$A|${a.b}|${A:c}",
		"x|-c|${A}|say ${OWN}|${HELD}":               "x|-c|inherited|say own inherited|held",
		"sh|-c|for I in 1; do echo ${I} $${A}; done": "",
		"docker|exec|c|/bin/bash|-ec|${CMD}":         "",
		"-c|${CMD}":                                  "",
		"ssh|host|kill|${PID}":                       "",
		"sh|-c|echo ${secret:HELD} ${A}|sh|${A}":     "sh|-c|echo held ${A}|sh|inherited",
	} {
		if want == "" {
			want = argv
		}
		got, env := set.Program(strings.Split(argv, "|"), []string{"OWN=own ${A}", "PATH=${PATH}:bin"})
		if strings.Join(got, "|") != want || !slices.Equal(env, []string{"OWN=own inherited", "PATH=/bin:bin"}) {
			t.Errorf("%s became %q, with %q", argv, got, env)
		}
	}
}

func TestAVariableWithoutAValueIsNamed(t *testing.T) {
	set := New([]string{"EMPTY=", "EMPTY_TOKEN=", "PW=by-position", "MARKED=by-mark"}, nil)
	argv := []string{"x", "${GONE}${EMPTY}${EMPTY_TOKEN}", "--password", "${PW}", "${secret:MARKED}"}
	missing := set.Learn(Arguments(argv))
	got := set.Mask("by-position by-mark")
	if !slices.Equal(missing, []string{"EMPTY_TOKEN", "GONE"}) || got != "*** ***" {
		t.Error(missing, got)
	}
}

func TestEverySpellingIsMasked(t *testing.T) {
	const value = `p@ss "w'rd"/<é😀>&+\`
	set := New([]string{"A_PASSWORD=" + value}, nil)
	inJSON, _ := json.Marshal(value)
	twice, _ := json.Marshal(string(inJSON[1 : len(inJSON)-1]))
	for _, spelt := range []string{
		value, string(inJSON[1 : len(inJSON)-1]), string(twice[1 : len(twice)-1]), html.EscapeString(value),
		url.QueryEscape(value), url.PathEscape(value), strings.ToLower(url.QueryEscape(value)),
		strings.Trim(strconv.Quote(value), `"`), strings.ReplaceAll(value, "'", `'\''`),
		`p@ss \"w'rd\"\/<\u00e9\ud83d\ude00>&+\\`, `p@ss &quot;w&#x27;rd&quot;/&lt;é😀&gt;&amp;+\`,
	} {
		if got := set.Mask("a" + spelt + "b"); got != "a***b" {
			t.Errorf("%s became %s", spelt, got)
		}
	}
}

func TestShortLongAndUnknownSecrets(t *testing.T) {
	long := strings.Repeat("0123456789abcdefghi", 40)
	set := New([]string{
		"A_TOKEN=kafka", "USE_TOKEN=1", "PRIVATE_KEY={\nfirst-line\nsecond-line\n}",
		"B_TOKEN=" + long, "DB=x://u:a%2Fb%2Fc@h",
	}, Values{"PIN": "7"})
	for text, want := range map[string]string{
		"pin 7, offset 177, step 1, kafka": "pin ***, offset 177, step 1, ***",
		`{\nfirst-line\nsecond-line\n}`:    `{\n***\n***\n}`,
		long + " a/b/c":                    "*** ***",
		"at mongodb://u:unknown@h, a@b":    "at mongodb://u:***@h, a@b",
	} {
		if got := set.Mask(text); got != want {
			t.Errorf("%s became %s", text, got)
		}
	}
	if got := set.MaskMessage("--kafka 7: first-line"); got != "--kafka 7: ***" {
		t.Error(got)
	}
}

// A program gets exactly what the user wrote, and hiding what is hidden changes nothing that it gets.
func FuzzHidingIsUndone(f *testing.F) {
	f.Add("--password", "a$", "x://u:p@h token=abc")
	f.Add("-c", `PGPASSWORD="hunter2" psql -phunter2`, "hunter2{{a}}")
	f.Add("-c", `curl -ua:b "{\"token\":\"c\"}" 'A_TOKEN=d;e' --pwd f\ g`, "{a: b, pwd: c} <token>d</token>")
	f.Fuzz(func(t *testing.T, a, b, c string) {
		if strings.Contains(a+" "+b+" "+c, "${") {
			return // variables are meant to change
		}
		argv, env := []string{"x", a, b}, []string{"A_TOKEN=" + c, "B=" + b}
		stored, storedEnv, held := slices.Clone(argv), slices.Clone(env), Values(nil)
		for range 2 {
			texts := append(Arguments(stored), Variables(storedEnv)...)
			held = Hide(texts, held, nil)
			stored = []string{texts[0].Value, texts[1].Value, texts[2].Value}
			storedEnv = []string{"A_TOKEN=" + texts[3].Value, "B=" + texts[4].Value}
			got, gotEnv := New(nil, held).Program(stored, storedEnv)
			if !slices.Equal(got, argv) || !slices.Equal(gotEnv, env) {
				t.Fatalf("%q and %q became %q and %q, by %q", stored, storedEnv, got, gotEnv, held)
			}
		}
	})
}

func FuzzASplitSecretIsMasked(f *testing.F) {
	f.Add("made-up/70", "a\nb", uint(5), uint(0))
	f.Add("made-up/70", "", uint(1000), uint(maxLine-maxSpelling-3))
	f.Fuzz(func(t *testing.T, value, around string, step, padding uint) {
		value = strings.ToValidUTF8(strings.TrimSpace(value), "")
		if len(value) < minPart || len(value) > maxPart ||
			strings.ContainsAny(value, "*\n") || value != strings.TrimSpace(value) {
			return
		}
		set := New(nil, Values{"A": value})
		text := strings.Repeat("*", int(padding%(2*maxLine))) + around + value + around +
			strings.Repeat("*", int(padding%maxLine))
		var out, start, rest string
		for part := range slices.Chunk([]byte(text), 1+int(step%maxLine)+len(text)/50) {
			start, rest = set.MaskStart(rest + string(part))
			out += start
		}
		out += set.Mask(rest)
		if strings.Contains(out, value) {
			t.Fatalf("%q is in the output", value)
		}
	})
}
