package patch

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/ordeal-harness/ordeal/internal/util/properties"
	"github.com/ordeal-harness/ordeal/internal/util/testenv"
)

// edits reads "LINE NAME=VALUE" with ; between. A new key's LINE is +DOCUMENT, and / stands before its leaf.
func edits(t testing.TB, path, content, list string) (all []Edit) {
	read, _ := properties.Parse(path, []byte(content))
	for item := range strings.SplitSeq(list, ";") {
		place, setting, _ := strings.Cut(item, " ")
		name, value, _ := strings.Cut(setting, "=")
		n, err := strconv.Atoi(place)
		if err != nil {
			t.Fatal(err)
		}
		e := Edit{Property: properties.Property{Name: strings.ReplaceAll(name, "/", "."), Value: value, Document: n}}
		_, e.Leaf, _ = strings.Cut(name, "/")
		if place[0] != '+' {
			e.Line = n
			for _, p := range read {
				if p.Line == n {
					e.Document = p.Document
				}
			}
		}
		all = append(all, e)
	}
	return all
}

// cases have | for a line's end. Every secret is hunter2.
var cases = []struct {
	name, path, before, edits, after string
	binary                           bool
}{
	{
		"between secrets", "f.properties", "a=hunter2|acks = 1|b=hunter2|", "2 acks=all",
		"a=hunter2|acks = all|b=hunter2|", false,
	},
	{"the first line", "f.properties", "acks:1|b=hunter2|", "1 acks=all", "acks:all|b=hunter2|", false},
	{"the last line", "f.properties", "b=hunter2|acks 1", "2 acks=all", "b=hunter2|acks all", false},
	{"a continued value", "f.properties", `acks=\|  1|b=hunter2|`, "1 acks=all", "acks=all|b=hunter2|", false},
	{"a continued key", "f.properties", `ac\|ks=1|b=hunter2|`, "1 acks=all", "acks=all|b=hunter2|", true},
	{"a placeholder", "f.properties", "acks=${ACKS:1}|", "1 acks=all", "acks=all|", false},
	{"taken out", "f.properties", "a=hunter2|p.class=x.Y|b=hunter2|", "2 p.class=", "a=hunter2|b=hunter2|", false},
	{"all taken out", "f.properties", "p.class=x.Y|", "1 p.class=", "", false},
	{"into nothing", "f.properties", "", "+0 acks=all;+0 retries=3", "acks=all|retries=3|", false},
	{"after one secret", "f.properties", "b=hunter2|", "+0 acks=all", "b=hunter2|acks=all|", false},
	{
		"after a continued secret", "f.properties",
		`j=a \| hunter2|#|`, "+0 acks=all", `j=a \| hunter2|acks=all|#|`, false,
	},
	{"before an unended secret", "f.properties", "a=b|c=hunter2", "+0 acks=all", "a=b|acks=all|c=hunter2", false},
	{
		"before a dangling backslash", "f.properties",
		`a=b|c=hunter2\|`, "+0 acks=all", `a=b|acks=all|c=hunter2\|`, false,
	},
	{
		"beside its like, in its document", "f.properties", "k.p.a=1|#---|k.p.b=hunter2|z=hunter2|#---|k.p.c=1|",
		"+1 k.p.acks=all", "k.p.a=1|#---|k.p.b=hunter2|k.p.acks=all|z=hunter2|#---|k.p.c=1|", false,
	},
	{
		"variables", "env", `export K_ACKS="0"|export K_PASS=hunter2|`, "1 K_ACKS=all;+0 K_RETRIES=3",
		"export K_ACKS=all|export K_PASS=hunter2|export K_RETRIES=3|", false,
	},
	{
		"in ISO 8859-1", "f.properties", "#caf\xe9|acks=1|b=hunter2\xe9|", "2 acks=all",
		"#caf\xe9|acks=all|b=hunter2\xe9|", false,
	},
	{
		"nested", "f.yml", "k:|  p:|    a: hunter2|    acks: 1|    b: hunter2|", "4 k.p.acks=all",
		"k:|  p:|    a: hunter2|    acks: all|    b: hunter2|", false,
	},
	{"quoted", "f.yml", `k:|  a: "1"|  b: '1'|`, "2 k.a=all;3 k.b=all", `k:|  a: "all"|  b: 'all'|`, false},
	{"a comment", "f.yml", "é: x|acks: 1 # hunter2|", "2 acks=all", "é: x|acks: all # hunter2|", true},
	{"a folded value", "f.yml", "k:|  a: >|    1|  b: hunter2|", "2 k.a=all", "k:|  a: all|  b: hunter2|", true},
	{"no value", "f.yml", "k:|  a:|  b: hunter2|", "2 k.a=all", "k:|  a: all|  b: hunter2|", false},
	{"Maven's", "f.yml", "v: @v@|a: @acks@|", "2 a=all", "v: @v@|a: all|", true},
	{"an alias", "f.yml", "a: &one 1|b: *one|", "2 b=all", "a: &one 1|b: all|", true},
	{
		"merged", "f.yml", "d: &d|  acks: 1|p:|  <<: *d|  x: hunter2|", "2 p.acks=all",
		"d: &d|  acks: all|p:|  <<: *d|  x: hunter2|", false,
	},
	{"a bracketed key", "f.yml", `p:|  "[a.b]": 1|`, "2 p[a.b]=2", `p:|  "[a.b]": 2|`, false},
	{
		"new keys share a parent", "f.yml", "k:|    p:|        # hunter2|        a: hunter2",
		"+0 k.p.properties/enable.it=true;+0 k.p.properties/in.flight=5",
		"k:|    p:|        properties:|            in.flight: 5|            enable.it: true|" +
			"        # hunter2|        a: hunter2", false,
	},
	{
		"a key that only begins alike", "f.yml", "k:|  pro:|    a: hunter2|", "+0 k.producer.acks=all",
		"k:|  producer:|    acks: all|  pro:|    a: hunter2|", false,
	},
	{"below a dotted key", "f.yml", "k.p:|  a: hunter2|", "+0 k.p.acks=all", "k.p:|  acks: all|  a: hunter2|", false},
	{
		"below an empty key", "f.yml", "k:|  p:|z: hunter2|", "+0 k.p.acks=all",
		"k:|  p:|    acks: all|z: hunter2|", false,
	},
	{
		"in a later document", "f.yml", "k:|  a: 1|---|on: hunter2|", "+1 k.acks=all",
		"k:|  a: 1|---|k:|  acks: all|on: hunter2|", false,
	},
	{"into comments", "f.yml", "# hunter2|", "+0 config/min.isr=2", "# hunter2|config:|  min.isr: 2|", false},
	{
		"with its emptied parent", "f.yml", "k:|  p:|    class: x.Y|  b: hunter2|", "3 k.p.class=",
		"k:|  b: hunter2|", false,
	},
	{
		"a flow mapping", "f.yml", "k: {é: hunter2, acks: 1, c: x}|", "1 k.acks=all;1 k.c=;+0 k.p/a.b=true",
		"k: {p: {a.b: true}, é: hunter2, acks: all}|", true,
	},
	{
		"JSON", "f.json", `{|  "pass": "hunter2",|  "acks": 1|}|`, "3 acks=all;+0 retries=3",
		`{|  "retries": "3",|  "pass": "hunter2",|  "acks": "all"|}|`, false,
	},
}

func wide(order unicode.Endianness) func(string) string {
	return func(text string) string {
		encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String("\n" + text)
		return encoded[:2] + encoded[4:] // An empty text would get no mark.
	}
}

var savings = map[string]func(string) string{
	"plain":    func(text string) string { return text },
	"CRLF":     strings.NewReplacer("\n", "\r\n").Replace,
	"CR":       strings.NewReplacer("\n", "\r").Replace,
	"BOM":      func(text string) string { return "\ufeff" + text },
	"UTF-16LE": wide(unicode.LittleEndian),
	"UTF-16BE": wide(unicode.BigEndian),
}

func git(t *testing.T, dir, stdin string, args ...string) {
	t.Helper()
	_, err := exec.LookPath("git")
	testenv.Require(t, "git", err)
	command := exec.Command("git", args...)
	command.Dir, command.Stdin = dir, strings.NewReader(stdin)
	command.Env = []string{"GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES=" + filepath.Dir(dir)}
	if out, err := command.CombinedOutput(); err != nil {
		t.Fatalf("git %v: %v: %s\n%q", args, err, out, stdin)
	}
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
}

func applied(path string, content []byte, edits []Edit) (*file, error) {
	f := newFile(path, content)
	return f, f.apply(edits)
}

func TestGitMakesTheEditAndSeesNoSecret(t *testing.T) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			dir := t.TempDir()
			var patch string
			want := map[string]string{}
			for how, save := range savings {
				if c.before == "" && strings.HasPrefix(how, "CR") { // It has no line end to follow.
					continue
				}
				before := save(strings.ReplaceAll(c.before, "|", "\n"))
				f, err := applied(c.path, []byte(before), edits(t, c.path, before, c.edits))
				if err != nil {
					t.Fatalf("%s: %v", how, err)
				}
				name := how + ` "é" dir/` + c.path
				diff := f.diff(name, nil)
				if binary := strings.Contains(diff, "GIT binary patch"); binary != c.binary && how == "plain" {
					t.Errorf("is binary: %t\n%s", binary, diff)
				}
				for _, p := range f.text.pieces() { // A binary patch holds only these.
					diff += string(bytes.ReplaceAll(p.added, []byte{0}, nil))
				}
				if strings.Contains(diff, "hunter2") {
					t.Errorf("%s shows a secret:\n%s", how, diff)
				}
				write(t, filepath.Join(dir, name), before)
				patch += f.diff(name, nil)
				want[name] = save(strings.ReplaceAll(c.after, "|", "\n"))
			}
			git(t, dir, patch, "apply")
			for name, content := range want {
				if got, _ := os.ReadFile(filepath.Join(dir, name)); string(got) != content {
					t.Errorf("%s is %q, want %q", name, got, content)
				}
			}
		})
	}
}

func TestPublicLinesAreContext(t *testing.T) {
	const before = "a=hunter2\nlinger.ms=5\nacks=1\n\nb=hunter2\n"
	f, err := applied("f.properties", []byte(before), edits(t, "f.properties", before, "3 acks=all"))
	if err != nil {
		t.Fatal(err)
	}
	const want = "diff --git a/f b/f\n--- a/f\n+++ b/f\n@@ -2,3 +2,3 @@\n linger.ms=5\n-acks=1\n+acks=all\n \n"
	if got := f.diff("f", []string{"linger.ms", "5"}); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestALargeBinaryPatch(t *testing.T) {
	before := strings.Repeat("# padding\n", 20_000) + "acks: 1 # hunter2\n" + strings.Repeat("# padding\n", 20_000)
	value := strings.Repeat("long", 100)
	f, err := applied("f.yml", []byte(before), edits(t, "f.yml", before, "20001 acks="+value))
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	write(t, filepath.Join(dir, "a b.yml"), before)
	diff := f.diff("a b.yml", nil)
	if !strings.Contains(diff, "#   set acks="+value+"\n") {
		t.Errorf("the patch does not say what it does:\n%s", diff)
	}
	git(t, dir, diff, "apply")
	if got, _ := os.ReadFile(filepath.Join(dir, "a b.yml")); string(got) != strings.Replace(before, "1", value, 1) {
		t.Error("the patched file differs")
	}
}

func TestWhereAPatchApplies(t *testing.T) {
	for _, c := range []struct{ name, repository, workdir, files, want string }{
		{"below the working directory", "", "w", "w/a/p w/a/c", "w"},
		{"elsewhere", "", "w", "x/a/p x/b/c", "x"},
		{"from a repository's subfolder", "r", "r/a", "r/a/p r/b/c", "r"},
		{"in another repository", "r", "w", "r/a/p", "r"},
	} {
		t.Run(c.name, func(t *testing.T) {
			top := t.TempDir()
			write(t, filepath.Join(top, c.workdir, "other"), "")
			t.Chdir(filepath.Join(top, c.workdir))
			var files Files
			for name := range strings.FieldsSeq(c.files) {
				write(t, filepath.Join(top, name), "acks=1\nretries=0\n")
				link := filepath.Join(top, "link-"+filepath.Base(name))
				if err := os.Symlink(name, link); err != nil {
					t.Fatal(err)
				}
				err := files.Apply([]Edit{
					{Property: properties.Property{File: link, Line: 1, Name: "acks", Value: "all"}},
					{Property: properties.Property{
						File: relative(c.workdir, name), Line: 2, Name: "retries", Value: "3",
					}},
				})
				if err != nil {
					t.Fatal(err)
				}
			}
			if c.repository != "" {
				git(t, top, "", "init", c.repository)
			}
			p, err := files.Patch(nil)
			if want, _ := filepath.EvalSymlinks(filepath.Join(top, c.want)); err != nil || p.Dir != want {
				t.Fatalf("it applies in %s: %v", p.Dir, err)
			}
			git(t, p.Dir, p.Text, "apply")
			for name := range strings.FieldsSeq(c.files) {
				if got, _ := os.ReadFile(filepath.Join(top, name)); string(got) != "acks=all\nretries=3\n" {
					t.Errorf("%s is %q", name, got)
				}
			}
		})
	}
}

func TestAnEditThatCannotBeMadeIsAnError(t *testing.T) {
	for _, c := range []struct{ content, edit, want string }{
		{"k: {a: [hunter2]}\n", "1 k.a=all", "cannot edit"},
		{"k: hunter2\n", "1 other=all", "not on that line"},
		{"# \u2028\nk: hunter2\n", "+0 a=all", "line separator"},
		{"k: hunter2\n", "+3 a=all", "no mapping"},
	} {
		_, err := applied("f.yml", []byte(c.content), edits(t, "f.yml", c.content, c.edit))
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q gives %v, want %q", c.content, err, c.want)
		}
	}
}

// FuzzApply edits each property of any file. That may be refused; otherwise the diff's rows are both versions.
func FuzzApply(f *testing.F) {
	for _, c := range cases {
		f.Add(strings.ReplaceAll(c.before, "|", "\n"), !strings.HasSuffix(c.path, ".properties"))
	}
	f.Fuzz(func(t *testing.T, content string, isYAML bool) {
		path := map[bool]string{true: "f.yml", false: "f.properties"}[isYAML]
		all, _ := properties.Parse(path, []byte(content))
		for _, p := range all[:min(len(all), 5)] {
			changed, removed := p, p
			changed.Value, removed.Value = "all", ""
			added := properties.Property{Name: p.Name + ".k.acks", Value: "all", Document: p.Document}
			for _, e := range []properties.Property{changed, removed, added} {
				file, err := applied(path, []byte(content), []Edit{{Property: e}})
				if err != nil {
					continue
				}
				versions := map[byte]string{}
				for _, r := range file.rows() {
					for _, mark := range []byte("-+") {
						if r.mark == ' ' || r.mark == mark {
							versions[mark] += r.text
						}
					}
				}
				if versions['-'] != content || versions['+'] != string(file.content()) {
					t.Errorf("%+v gives the rows %q", e, versions)
				}
			}
		}
	})
}
