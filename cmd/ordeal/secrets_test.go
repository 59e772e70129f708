//go:build unix

package main

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
)

// planted is in every made-up secret below, where no escaping changes it.
const planted = "zq7plant"

// tell prints its arguments and environment, then one secret in halves and escaped. It fails if $1 is missing.
const tell = `echo "$@"; env; cat client.properties
printf zq7p; sleep 0.02; echo lant-inherited
echo 'json zq7plant\"\u003c\/ url zq7plant%22%3C%2F html zq7plant&quot;&lt;/'
case "$*" in *'${'*) exit 9;; esac
test -e "$1"
`

const tellingFault = `
- kind: command
  at: 0s
  for: 50ms
  run: [sh, tell.sh, WHEN, --password, zq7plant-run, "https://u:zq7plant-url@h", "${NAMED_TOKEN}"]
  repair: [sh, -c, 'API_KEY=zq7plant-script sh tell.sh . --secret=zq7plant-repair']
`

// leaks is a folder to run Ordeal in. When the test ends, neither its files nor what was printed may hold a secret.
type leaks struct {
	*testing.T
	printed *strings.Builder
}

func newLeaks(t *testing.T) leaks {
	t.Chdir(t.TempDir())
	t.Setenv("XDG_CACHE_HOME", filepath.Join(os.Getenv("PWD"), "out", "cache"))
	t.Setenv("INHERITED_PASSWORD", "zq7plant-inherited")
	t.Setenv("ESCAPED_SECRET", `zq7plant"</`)
	t.Setenv("NAMED_TOKEN", "zq7plant-named")
	t.Setenv("INHERITED_URL", "amqp://u:zq7plant-amqp@h")
	write(t, "tell.sh", tell)
	l := leaks{t, &strings.Builder{}}
	t.Cleanup(func() {
		l.clean("what was printed", l.printed.String())
		if err := filepath.WalkDir("out", func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				l.clean(path, contents(t, path))
			}
			if err == nil && entry.Name() == "history.ordeal" {
				l.clean(path, invoke(context.Background(), "history", "export", path).stdout)
			}
			return err
		}); err != nil {
			t.Error(err)
		}
	})
	return l
}

func (l leaks) clean(where, text string) {
	for line := range strings.Lines(text) {
		if strings.Contains(line, planted[:5]) {
			l.Errorf("%s has %.200q", where, line)
			return
		}
	}
}

func (l leaks) expect(code int, words, line string) {
	l.Helper()
	o := expect(l.T, code, words, strings.Fields(line)...)
	l.printed.WriteString(o.stdout + o.stderr)
}

func (l leaks) set(names ...string) {
	for _, name := range names {
		l.Setenv(name, planted+"-again-"+name)
	}
}

func TestNoSecretOfAFaultIsWritten(t *testing.T) {
	l := newLeaks(t)
	fault := func(when string) string { return strings.Replace(tellingFault, "WHEN", when, 1) }
	const start = "# OLD_PASSWORD: zq7plant-comment\nduration: 400ms\n"
	write(t, "passes.yaml", start+"claim: {order: key}\nfaults:"+fault("."))
	write(t, "misses.yaml", start+"claim: {order: key}\nfaults:"+fault("missing"))
	write(t, "breaks.yaml", start+"claim: {delivery: at-most-once, order: none}\n"+
		"producers: {config: {enable.idempotence: false}}\nfaults:"+fault("missing")+
		"- {kind: drop-ack, at: 200ms}\nfix: {faults: [{run: [x, --token, zq7plant-fix]}]}")
	const embedded = " --cluster embedded --out out/"
	l.expect(0, "PASS", "run passes.yaml"+embedded+"passes")
	l.expect(3, "json *** url *** html ***", "run misses.yaml --json"+embedded+"misses")
	l.expect(1, "", "verify passes.yaml breaks.yaml"+embedded+"suite")
	l.expect(1, "FOUND", "hunt breaks.yaml --first --for 1m"+embedded+"hunt")
	l.expect(0, "PASS", "report out/passes")
	for _, line := range []string{"report out/suite", "report out/misses --json", "show breaks.yaml"} {
		o := invoke(t.Context(), strings.Fields(line)...)
		l.printed.WriteString(o.stdout + o.stderr)
		if o.stdout == "" {
			t.Errorf("%s: %+v", line, o)
		}
	}

	const found = " out/hunt/finding-1-duplicate-write --yes"
	l.expect(2, "needs a value for API_KEY, PASSWORD, PASSWORD_2, SECRET:", "replay"+found)
	l.set("API_KEY", "PASSWORD", "PASSWORD_2", "SECRET")
	l.expect(0, "PASS", "replay out/passes --yes --out out/replay")
	l.expect(1, "came back", "replay"+found+" --out out/again")
	l.expect(0, "faults became", "shrink"+found+" --for 1ms --out out/small")
}

func TestNoSecretOfAnApplicationIsWritten(t *testing.T) {
	program := build(t, "examples/enricher")
	l := newLeaks(t)
	works := `
claim: {delivery: at-least-once}
duration: 300ms
application:
  command: [sh, -c, 'sh tell.sh . "$@" && test "$DB_PASSWORD" = zq7plant-env && exec ` + program + ` -fixed',
    sh, --token=zq7plant-arg]
  env: {KAFKA_BROKERS: "{{bootstrap}}", KAFKA_GROUP: "${ORDEAL_GROUP}",
    ORDERS_TOPIC: "{{input}}", ENRICHED_TOPIC: "{{output}}",
    DB_PASSWORD: zq7plant-env, DB: "jdbc:pg://db/x?password=zq7plant-jdbc", COPY: zq7plant-inherited}
  record: '{"id": "order-{{id}}", "account": "zq7plant-env", "token": "zq7plant-record"}'
  count: 1
  patience: 1s
  id-path: $.order.`
	write(t, "works.yaml", works+"id")
	l.expect(0, "PASS", "run works.yaml --cluster embedded --out out/works")
	if log := contents(t, "out/works/logs/application-1.log"); !strings.Contains(log, "\nDB_PASSWORD=***\n") {
		t.Error(log)
	}
	write(t, "quoted.yaml", works+"account")
	l.expect(4, `"***" is not an id`, "run quoted.yaml --cluster embedded --out out/quoted")
	write(t, "exits.yaml", `
claim: {delivery: at-least-once}
application:
  command: [sh, -c, 'echo "cannot connect to postgres://app:$DB_PASSWORD@db"; exit 1']
  env: {DB_PASSWORD: zq7plant-70}
`)
	l.expect(4, "postgres://app:***@db", "run exits.yaml --cluster embedded --out out/exits")
	l.expect(4, "", "verify exits.yaml --cluster embedded --out out/suite")
	l.expect(4, "postgres://app:***@db", "hunt exits.yaml --cluster embedded --for 1m --out out/hunt")
	l.expect(2, "needs a value for DB_PASSWORD:", "replay out/exits --yes")
	write(t, "slip.yaml", "claim: {order: key}\napplication: {command: [PGPASSWORD=zq7plant, psql]}")
	l.expect(4, "PGPASSWORD=***", "run slip.yaml --cluster embedded --out out/slip")
}

func TestNoSecretOfAFlagIsWritten(t *testing.T) {
	fake, err := kfake.NewCluster(kfake.EnableSASL(), kfake.Superuser("PLAIN", "me", "zq7plant-sasl"))
	if err != nil {
		t.Fatal(err)
	}
	defer fake.Close()
	l := newLeaks(t)
	write(t, "client.properties", "security.protocol=SASL_PLAINTEXT\nsasl.mechanism=PLAIN\n"+
		"ssl.key.password=zq7plant-key\n"+
		`sasl.jaas.config=PlainLoginModule required username="me" password="zq7plant-jaas";`)
	write(t, "tell.sh", "echo zq7plant-sasl\n"+tell)
	write(t, "own.yaml", "claim: {order: key}\nduration: 300ms\nfaults:"+
		strings.Replace(tellingFault, "WHEN", "missing", 1))
	external := "run own.yaml --cluster external --client-properties client.properties --bootstrap " +
		fake.ListenAddrs()[0]
	l.expect(3, "--password\" \"${secret:PASSWORD}", external+" --yes --sasl-password zq7plant-sasl --out out/flag")
	l.expect(2, "--sasl-password", external+" --sasl-password zq7plant-1 --sasl-password=zq7plant-2")
	l.expect(2, "https://u:***@h/own.yaml", "run https://u:zq7plant@h/own.yaml --json")
	t.Setenv("ORDEAL_SASL_PASSWORD", "zq7plant-sasl")
	write(t, "own.yaml", "claim: {order: key}\napplication: {command: [echo, '${ORDEAL_SASL_PASSWORD}']}")
	l.expect(2, "gives to no program", external)
}

// The first format kept the secrets that a scenario held.
func TestAReplayDoesNotCopyTheSecretsOfAnOldFolder(t *testing.T) {
	old, _ := filepath.Abs("testdata/v1/commands")
	l := newLeaks(t)
	l.expect(0, "${secret:TOKEN}", "replay "+old+" --yes --out out/replay")
	if got := contents(t, "seen"); got != "zq7plant-old 1\nzq7plant-old 2\n" {
		t.Errorf("the stored command printed %q", got)
	}
}

func TestShortSecretsChangeNoResult(t *testing.T) {
	t.Setenv("A_PASSWORD", "kafka")
	t.Setenv("B_PASSWORD", "pass")
	t.Setenv("C_PASSWORD", "embedded")
	dir := t.TempDir()
	run := expect(t, 0, `"verdict": "pass"`, "run", "--cluster", "embedded", "--seed", "1", "--json", "--out", dir,
		scenario(t, "claim: {order: key}\nduration: 400ms\nproducers: {key-names: ['1', load]}\n"+
			"faults: [{kind: command, at: 0s, for: 100ms, "+
			"run: [sh, -c, 'test $1$3 = --token--secret -a $2$4 = 1load', sh, "+
			"--token, '1', --secret, load], repair: ['true']}]"))
	again := expect(t, 0, "", "check", dir, "--json")
	if again.stdout != run.stdout || strings.Contains(run.stdout, "***") {
		t.Errorf("the run gave\n%s\nand its history\n%s", run.stdout, again.stdout)
	}
}

func TestAMistypedFlagIsNamedWithoutItsValue(t *testing.T) {
	for _, flag := range []string{"-sasl-password=", "---sasl-password=", "--sasl-password:", "--sasl-password "} {
		o := expect(t, 2, "-sasl-password", "run", "keyed", flag+"zq7", "--json")
		if strings.Contains(o.stdout+o.stderr, "zq7") {
			t.Errorf("%+v", o)
		}
	}
}
