package secret

import (
	"slices"
	"strings"
	"testing"
)

// In each row, Zq begins every part of a secret, and "keep" is no part of one.
func TestEachKindIsHiddenAndGivenBack(t *testing.T) {
	rows := [][]string{
		{"x", "--pwd", "Zq1", "keep"}, {"x", "-H", "PRIVATE-TOKEN:Zq1"}, {"curl", "-u", "keep:Zq1"},
		{"aws", "configure", "set", "aws_secret_access_key", "Zq1", "keep"}, {"x", "--auth", "keep:Zq1"},
		{"sh", "-c", "x", "${A_TOKEN:-Zq1 Zq2}"},
		{"curl", "-u", "${U}:Zq1"}, {"x", "--password", "-Zq1", "pg://u:Zq2@h"},
		{"x", "--token", "-Zq1Secret", "a"},
		{"x", "--password", "${PW:-Zq1}"}, {"x", "${OPTS:---password=Zq1}"}, {"x", "${A:-${A_TOKEN-Zq1}}"},
	}
	for _, word := range []string{
		"Server=keep;Uid=a;Pwd=Zq1;keep=1", "UID=keep;PWD=/Zq1 Zq2;", "a=keep;Pwd={Zq1;Zq2};", "password: Zq1 Zq2",
		"db:\n  password: Zq1\n  user: keep", "{user: a, password: Zq1, b: keep}", "PRIVATE-TOKEN: Zq1", "-ukeep:Zq1",
		"--auth=keep:Zq1", "<password>Zq1</password><a>keep</a>", "jdbc:oracle:thin:keep/Zq1@keep",
		"https://ghp_Zq1@keep", "https://Zq1456789012345678901:@keep", "postgres://keep:$Zq1@keep/d",
		"DB_PASSWORD=Zq1;Zq2", "sasl.password=Zq1 Zq2", `{"password":"Zq1","a":"keep"}`,
	} {
		rows = append(rows, []string{"x", word}, []string{"sh", "-c", "x '" + word + "' keep"})
	}
	for _, script := range []string{
		"x -v --pwd Zq1", `x -H "PRIVATE-TOKEN: Zq1"`, "x -H PRIVATE-TOKEN:Zq1", "curl -ukeep:Zq1",
		`x "{'password': 'Zq1'}"`, "aws configure set aws_secret_access_key Zq1", `x "${DB_PASSWORD:-Zq1}"`,
		"PGPASSWORD=${pw:-Zq1}", `x "{\"password\":\"Zq1\"}"`, "x --password \\\n  Zq1", `DB_PASSWORD=Zq1\ Zq2`,
		`DB_PASSWORD="Zq1"Zq2'Zq3'`, "# don't\nx 'pg://u:$Zq1@h'", "ssh h 'A_TOKEN=Zq1 keep'", "x -u 'a:Zq1 Zq2'",
	} {
		rows = append(rows, []string{"sh", "-c", script + " keep"})
	}
	for _, argv := range rows {
		texts := Arguments(argv)
		held := Hide(texts, nil, nil)
		var stored []string
		for _, text := range texts {
			stored = append(stored, text.Value)
		}
		before, after, set := strings.Join(argv, " "), strings.Join(stored, " "), New(nil, held)
		if strings.Contains(strings.ToUpper(after), "ZQ") || held["PWD"] != "" ||
			strings.Count(after, "keep") != strings.Count(before, "keep") {
			t.Errorf("%s is stored as %s", before, after)
		}
		want, _ := New(nil, nil).Program(argv, nil)
		if got, _ := set.Program(stored, nil); !slices.Equal(got, want) {
			t.Errorf("%s is given as %q", before, got)
		}
		if printed := set.Mask(strings.ReplaceAll(before, `\ `, " ")); strings.Contains(printed, "Zq") {
			t.Errorf("%s is printed as %s", before, printed)
		}
	}
}

func TestWhatOnlyLooksLikeASecret(t *testing.T) {
	for _, argv := range []string{
		"x|--pwd|/work|PWD=/a|--auth=none|--auth|basic|--auth=http://h", "docker|run|-uroot:root|-u|app:app|-u1:1",
		"x|-upstream=h:80|token-service:8080|https://bob@h|ssh://git@h|jdbc:oracle:thin:@h:1521/db",
		"date|-u|+%H:%M|-u|${U:-me}", "sh|-c|curl h; date -u +%H:%M; docker run -u 1000:1000",
		"x|waiting for a token: none yet|usage: <password> file|${PASSWORD_FILE:-/a}|${A_TOKEN:-}",
		`sh|-c|PWD=/a; echo "${PWD:-/b}" "${A_TOKEN:?is unset}" "${A_TOKEN:-$B}" "Password: " x`,
		`sh|-c|sh -c 'x pg://u:$PW@h'; ssh h 'A_TOKEN=$T x'; A_TOKEN="$(cat "f")" x`,
	} {
		if got, held := hidden("PWD=relative|OLDPWD=/b", argv); held != nil {
			t.Errorf("%v was taken, and left %s", held, got)
		}
	}
}

func TestADefaultIsFilledInAsByAShell(t *testing.T) {
	set := New([]string{"A=a", "EMPTY=", "A_TOKEN=from-outside"}, nil)
	for word, want := range map[string]string{
		"${A:-x}": "a", "${GONE:-x y}z}": "x yz}", "${EMPTY:-x}": "x", "${EMPTY-x}": "", "${GONE-x}": "x",
		"${GONE:-${B:-${A}}}": "a", "${A:-${GONE}}": "a", "${GONE:-{{input}}}": "{{input}}", "$${A:-x}": "${A:-x}",
		"${A:-x": "${A:-x", "${A_TOKEN:-written}": "from-outside",
	} {
		texts := Arguments([]string{word})
		held := Hide(texts, nil, nil)
		got, _ := set.Program([]string{texts[0].Value}, nil)
		if missing := set.Learn(texts); got[0] != want || missing != nil || held["A_TOKEN"] != "" {
			t.Errorf("%s became %q, lacking %q, with %q", word, got, missing, held)
		}
	}
}
