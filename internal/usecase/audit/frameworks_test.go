package audit

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/internal/util/testenv"
)

// inBothRoles audits one file as a service's only one, on a safe topic.
func inBothRoles(path string, r Request) (*Audit, error) {
	r.Producer, r.Consumer, r.MinISR = path, path, 2
	r.Claim.Delivery, r.Claim.Order = "at-least-once", "key"
	return newOrJava(r)
}

// reading has a line for each thing that an audit makes of its files before it runs.
func reading(a *Audit, err error) []string {
	if err != nil {
		return []string{"refused: " + err.Error()}
	}
	m := a.models[0]
	lines := []string{
		"framework: " + cmp.Or(a.Report.Frameworks[producer], a.Report.Frameworks[consumer], "none"),
		fmt.Sprintf("producer: acks=%s idempotent=%t transactions=%t", m.acks, m.idempotent, m.transactions),
		fmt.Sprintf("consumer: commit=%s reset=%s isolation=%s", m.commit, m.reset, m.isolation),
		"risks: " + cmp.Or(strings.Join(m.risks(a.Claim), " "), "none"),
	}
	for _, s := range a.Report.Unmodelled {
		if s.Matters {
			lines = append(lines, "unmodelled: "+s.Name)
		}
	}
	for _, warning := range a.Report.Warnings {
		lines = append(lines, "warning: "+warning)
	}
	for _, rule := range a.Report.Rules {
		lines = append(lines, "rule: "+rule)
	}
	if fix := a.fix(); fix != nil {
		for _, c := range fix.changes {
			lines = append(lines, "change: "+filepath.Base(c.File)+" "+c.Text)
		}
		if fix.patch != nil && fix.patch.Error != "" {
			lines = append(lines, "unpatched: "+fix.patch.Error)
		}
	}
	return lines
}

// expect wants a line for each pattern, in which … stands for any text. Every line that is bad news needs a pattern.
func expect(t *testing.T, got []string, patterns ...string) {
	t.Helper()
	badNews := regexp.MustCompile(`^(refused|unmodelled|warning|change|unpatched): |^risks: [^n]`)
	unexpected := slices.DeleteFunc(slices.Clone(got), func(line string) bool { return !badNews.MatchString(line) })
	for _, pattern := range patterns {
		matches := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(pattern), "…", ".*") + "$").MatchString
		if !slices.ContainsFunc(got, matches) {
			t.Errorf("no line is %q:\n%s", pattern, strings.Join(got, "\n"))
		}
		unexpected = slices.DeleteFunc(unexpected, matches)
	}
	if len(unexpected) > 0 {
		t.Errorf("unexpected:\n%s", strings.Join(unexpected, "\n"))
	}
}

func TestDeployedFilesOfFrameworks(t *testing.T) {
	for name, want := range map[string][]string{
		"spring-isolation.properties": {
			"consumer: … isolation=read_uncommitted",
			`warning: …:2: spring.kafka.properties.isolation.level: …"spring.kafka.consumer.isolation-level"?`,
		},
		"spring-manual-ack-auto-commit.yml": {"refused: …:4: spring.kafka.listener.ack-mode: …would not start"},
		"spring-relaxed-enum.yml":           {"consumer: … isolation=read_committed"},
		"spring-stray-key.yml":              {"consumer: commit=after-processing …"},
		"spring-streams-beside.properties":  {"framework: Spring Boot", "risks: none"},
		"cloud-stream.yml": {
			"framework: Spring Cloud Stream", "risks: lost-write",
			"change: cloud-stream.yml spring.cloud.stream.kafka.binder.required-acks=all",
		},
		"connect-worker.properties": {
			"framework: Kafka Connect", "producer: acks=all idempotent=false …",
			"consumer: commit=after-processing reset=earliest …",
		},
		"quarkus.properties": {
			"framework: Quarkus", "producer: acks=1 …", "risks: lost-write … lost-delivery",
			"change: … mp.messaging.outgoing.orders.acks=all",
			"change: … mp.messaging.incoming.payments.failure-strategy=fail",
		},
		"micronaut.yml": {"framework: Micronaut", "producer: acks=all idempotent=true …", "consumer: commit=auto …"},
	} {
		t.Run(name, func(t *testing.T) {
			expect(t, reading(inBothRoles(filepath.Join("testdata", "frameworks", name), Request{})), want...)
		})
	}
}

func TestIgnoringCloudStreamsKeysLeavesItsRisk(t *testing.T) {
	a, err := inBothRoles("testdata/frameworks/cloud-stream.yml", Request{Ignore: []string{
		"spring.cloud.stream.kafka.binder.required-acks", "spring.cloud.stream.bindings.orders-out-0.destination",
	}})
	expect(t, reading(a, err), "risks: lost-write", "warning: --ignore … has no effect…", "change: …required-acks=all")
}

// Each script of testdata/readings has cases. A case has a title, its files, and the lines that expect wants. The
// first file is the one that is audited.
//
//	=== title
//	--- application.yml
//	...
//	>>> --profile=prod --channel=orders VARIABLE=value
//	risks: lost-write
func TestHowFilesAreRead(t *testing.T) {
	scripts, _ := filepath.Glob("testdata/readings/*.txt")
	if len(scripts) == 0 {
		t.Fatal("found no script")
	}
	for _, script := range scripts {
		text, err := os.ReadFile(script)
		if err != nil {
			t.Fatal(err)
		}
		for _, c := range strings.Split("\n"+string(text), "\n=== ")[1:] {
			parts := strings.Split(c, "\n>>>")
			files := strings.Split(parts[0], "\n--- ")
			for _, run := range parts[1:] {
				t.Run(filepath.Base(script)+"/"+files[0], func(t *testing.T) {
					lines := strings.Split(strings.TrimRight(run, "\n"), "\n")
					expect(t, reading(inBothRoles(saveFiles(t, files[1:]), requestOf(t, lines[0]))), lines[1:]...)
				})
			}
		}
	}
}

// saveFiles takes texts whose first lines are their names, and returns the path of the first.
func saveFiles(t *testing.T, files []string) (first string) {
	dir := t.TempDir()
	for _, file := range files {
		name, text, _ := strings.Cut(file+"\n", "\n")
		path := filepath.Join(dir, name)
		first = cmp.Or(first, path)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	return first
}

func requestOf(t *testing.T, words string) (r Request) {
	for word := range strings.FieldsSeq(words) {
		switch name, value, _ := strings.Cut(word, "="); name {
		case "--profile":
			r.Profile = value
		case "--channel":
			r.Channels = append(r.Channels, value)
		default:
			t.Setenv(name, value)
		}
	}
	return r
}

func TestNoSecretOfAFrameworksFileOrTheEnvironmentGoesFurther(t *testing.T) {
	t.Setenv("KAFKA_PASSWORD", "hunter2")
	for _, prefix := range []string{
		"spring.kafka.properties.", "spring.cloud.stream.kafka.binder.configuration.", "mp.messaging.outgoing.a.",
		"kafka.producers.default.", "app.kafka.", "key.converter=a.B\nproducer.",
	} {
		text := "application.properties"
		for _, line := range []string{
			"acks=1", "sasl.jaas.config=Login required password=\"hunter2\";", "ssl.key.password=${KAFKA_PASSWORD}",
			"bootstrap.servers=hunter2:9092", "client.id=${KAFKA_PASSWORD}", "basic.auth.user.info=me:hunter2",
		} {
			text += "\n" + prefix + line
		}
		a, err := inBothRoles(saveFiles(t, []string{text}), Request{})
		if err != nil {
			t.Fatal(err)
		}
		document, _ := json.Marshal([]any{a.Report, a.models[0].producer.client.Boot})
		if all := a.Report.Text("") + string(document); strings.Contains(all, "hunter2") || a.models[0].acks != "1" {
			t.Errorf("%s: %s", prefix, all)
		}
	}
}

func TestBootsOwnBinderHasTheLastWord(t *testing.T) {
	_, err := exec.LookPath("mvn")
	testenv.Require(t, "Maven", err)
	ask := func(t *testing.T, lines string) []string {
		a, err := inBothRoles(saveFiles(t, []string{"application.properties\n" + lines}), Request{})
		if err != nil {
			t.Fatal(err)
		}
		return reading(a, a.askSpring(t.Context(), func(string) {}))
	}
	// Neither the class nor the address exists.
	expect(t, ask(t, "spring.kafka.producer.acks=0\nspring.kafka.producer.value-serializer=com.example.Mine\n"+
		"spring.kafka.bootstrap-servers=broker.invalid:9092\nspring.kafka.listener.missing-topics-fatal=true"),
		"rule: Spring Boot …'s own binder gave the clients' properties", "risks: lost-write", "change: …acks=all")
	// The tables do not have this key.
	expect(t, ask(t, "spring.kafka.listener.idle-between-polls=briefly"),
		"refused: …:1: spring.kafka.listener.idle-between-polls: Spring Boot cannot bind its value…")
	t.Setenv("PATH", "")
	expect(t, ask(t, "spring.kafka.producer.acks=all"), "rule: Ordeal's tables stood in for Spring Boot's binder: …")
}
