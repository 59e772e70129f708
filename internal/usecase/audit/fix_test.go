package audit

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/testenv"
)

// deployed is some files by their names, with | for a line's end.
type deployed map[string]string

func (d deployed) save(t *testing.T, save func(string) string) (dir string) {
	dir = t.TempDir()
	for name, text := range d {
		text = save(strings.ReplaceAll(text, "|", "\n"))
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// in returns a request for files in dir. One that names no consumer has the producer's file for both.
func (r Request) in(dir string) Request {
	r.Consumer = filepath.Join(dir, cmp.Or(r.Consumer, r.Producer))
	r.Producer = filepath.Join(dir, r.Producer)
	if r.Topic != "" {
		r.Topic = filepath.Join(dir, r.Topic)
	} else {
		r.MinISR = cmp.Or(r.MinISR, 2)
	}
	r.Claim = history.Claim{Delivery: cmp.Or(r.Claim.Delivery, history.AtLeastOnce), Order: history.KeyOrder}
	r.Imitate = true
	return r
}

func gitApply(t *testing.T, p *Patch) {
	t.Helper()
	_, err := exec.LookPath("git")
	testenv.Require(t, "git", err)
	command := exec.Command("git", "apply")
	command.Dir, command.Stdin = p.Dir, strings.NewReader(p.content)
	command.Env = []string{"GIT_CONFIG_NOSYSTEM=1"}
	if out, err := command.CombinedOutput(); err != nil {
		t.Fatalf("git apply: %v: %s\n%s", err, out, p.content)
	}
}

// Each case has the files that the patch changes, as they are after it. Every secret is hunter2.
func TestThePatchedFilesLeaveNothingOpen(t *testing.T) {
	const pod = "kind: Pod|spec:|  containers:|    - env:|"
	const (
		jaas     = `sasl.jaas.config=Login required password="hunter2";`
		channel  = "mp.messaging.outgoing."
		outgoing = channel + "a.connector=smallrye-kafka|" + channel + "b.connector=smallrye-kafka|"
		strimzi  = "apiVersion: kafka.strimzi.io/v1beta2|kind: KafkaTopic|spec:|  replicas: 3|"
	)
	for name, c := range map[string]struct {
		Request
		before, after deployed
	}{
		"between secrets": {
			Request{Producer: "p.properties"},
			deployed{"p.properties": "ssl.key.password=hunter2|acks=1|" + jaas},
			deployed{"p.properties": "ssl.key.password=hunter2|acks=all|" + jaas},
		},
		"three files": {
			Request{Producer: "p", Consumer: "c", Topic: "t", Client: "librdkafka"},
			deployed{"p": "request.required.acks=1|", "c": "sasl.password=hunter2|", "t": "min.insync.replicas=1|"},
			deployed{
				"p": "request.required.acks=all|enable.idempotence=true|",
				"c": "sasl.password=hunter2|enable.auto.commit=false|", "t": "min.insync.replicas=2|",
			},
		},
		"a retention that a crash outlasts": {
			Request{Producer: "p.properties", Topic: "t.yaml", Client: "java"},
			deployed{"p.properties": "", "t.yaml": strimzi + "  config:|    min.insync.replicas: 2|" +
				"    retention.ms: 30000|"},
			deployed{"t.yaml": strimzi + "  config:|    min.insync.replicas: 2|    retention.ms: 604800000|"},
		},
		"a team's prefix": {
			Request{Producer: "app.properties"},
			deployed{"app.properties": "db.password=hunter2|kafka.bootstrap.servers=hunter2:9092|kafka.acks=0|"},
			deployed{"app.properties": "db.password=hunter2|kafka.bootstrap.servers=hunter2:9092|kafka.acks=all|"},
		},
		"Spring's YAML for both roles": {
			Request{Producer: "application.yml"},
			deployed{"application.yml": "spring:|  kafka:|    producer:|      acks: all|" +
				"      transaction-id-prefix: hunter2|  datasource:|    password: hunter2"},
			deployed{"application.yml": "spring:|  kafka:|    consumer:|      isolation-level: read_committed|" +
				"    producer:|      acks: all|      transaction-id-prefix: hunter2|  datasource:|" +
				"    password: hunter2"},
		},
		"a profile's document": {
			Request{Producer: "application.yml", Profile: "prod"},
			deployed{"application.yml": "spring.kafka.producer.acks: 1|---|spring:|" +
				"  config.activate.on-profile: prod|" +
				"  kafka.producer.acks: ${UNSET_ACKS:0}|"},
			deployed{"application.yml": "spring.kafka.producer.acks: 1|---|spring:|" +
				"  config.activate.on-profile: prod|" +
				"  kafka.producer.acks: all|"},
		},
		"each profile, if none is named": {
			Request{Producer: "application.properties"},
			deployed{"application.properties": "spring.kafka.producer.acks=1|#---|" +
				"spring.config.activate.on-profile=cloud|spring.kafka.producer.acks=1|"},
			deployed{"application.properties": "spring.kafka.producer.acks=all|#---|" +
				"spring.config.activate.on-profile=cloud|spring.kafka.producer.acks=all|"},
		},
		"a profile's own file": {
			Request{Producer: "application.yml", Profile: "prod"},
			deployed{
				"application.yml":             "spring.kafka.producer.acks: all|",
				"application-prod.properties": "spring.kafka.producer.acks=1|spring.datasource.password=hunter2|",
			},
			deployed{"application-prod.properties": "spring.kafka.producer.acks=all|" +
				"spring.datasource.password=hunter2|"},
		},
		"variables": {
			Request{Producer: "env"},
			deployed{"env": `export SPRING_KAFKA_PRODUCER_ACKS="0" # hunter2|export DB_PASSWORD=hunter2|`},
			deployed{"env": "export SPRING_KAFKA_PRODUCER_ACKS=all|export DB_PASSWORD=hunter2|"},
		},
		"every channel that needs it": {
			Request{Producer: "application.properties"},
			deployed{"application.properties": outgoing + channel + "b.acks=all|" +
				channel + "b.waitForWriteCompletion=false|"},
			deployed{"application.properties": channel + "a.connector=smallrye-kafka|" + channel + "a.acks=all|" +
				channel + "b.connector=smallrye-kafka|" + channel + "b.acks=all|" +
				channel + "b.waitForWriteCompletion=true|"},
		},
		"Micronaut": {
			Request{Producer: "application.yml"},
			deployed{"application.yml": "micronaut.application.name: a|kafka:|  producers:|    default:|" +
				"      enable.idempotence: false|"},
			deployed{"application.yml": "micronaut.application.name: a|kafka:|  producers:|    default:|" +
				"      enable.idempotence: true|"},
		},
		"a Streams handler that skips": {
			Request{Producer: "s.properties"},
			deployed{"s.properties": "application.id=a|bootstrap.servers=hunter2:9092|" +
				"deserialization.exception.handler=" +
				"org.apache.kafka.streams.errors.LogAndContinueExceptionHandler|"},
			deployed{"s.properties": "application.id=a|bootstrap.servers=hunter2:9092|" +
				"deserialization.exception.handler=" +
				"org.apache.kafka.streams.errors.LogAndFailExceptionHandler|"},
		},
		"Strimzi's topic": {
			Request{Producer: "p", Topic: "topic.yaml"},
			deployed{"p": "", "topic.yaml": strimzi},
			deployed{"topic.yaml": strings.Replace(strimzi, "spec:|", "spec:|  config:|"+
				"    min.insync.replicas: 2|", 1)},
		},
		"two of Strimzi's topics": {
			Request{Producer: "p", Topic: "topics.yaml"},
			deployed{"p": "", "topics.yaml": strimzi + "---|" + strimzi + "  config: {min.insync.replicas: 1}|"},
			deployed{"topics.yaml": strings.Replace(strimzi, "spec:|", "spec:|  config:|"+
				"    min.insync.replicas: 2|", 1) + "---|" + strimzi + "  config: {min.insync.replicas: 2}|"},
		},
		"Compose's services": {
			Request{Producer: "compose.yaml"},
			deployed{"compose.yaml": "services:|  a:|    environment:|      SPRING_KAFKA_PRODUCER_ACKS: 0|" +
				"      DB_PASSWORD: hunter2|  b:|    environment:|      - DB_PASSWORD=hunter2|" +
				"      - SPRING_KAFKA_PRODUCER_ACKS=1|"},
			deployed{"compose.yaml": "services:|  a:|    environment:|      SPRING_KAFKA_PRODUCER_ACKS: \"all\"|" +
				"      DB_PASSWORD: hunter2|  b:|    environment:|      - DB_PASSWORD=hunter2|" +
				"      - SPRING_KAFKA_PRODUCER_ACKS=all|"},
		},
		"a container's variables": {
			Request{Producer: "pod.yaml"},
			deployed{"pod.yaml": pod + "        - {name: DB_PASSWORD, value: hunter2}|" +
				"        - name: MP_MESSAGING_OUTGOING_A_CONNECTOR|          value: smallrye-kafka|"},
			deployed{"pod.yaml": pod + "        - name: MP_MESSAGING_OUTGOING_A_ACKS|          value: \"all\"|" +
				"        - {name: DB_PASSWORD, value: hunter2}|" +
				"        - name: MP_MESSAGING_OUTGOING_A_CONNECTOR|          value: smallrye-kafka|"},
		},
		"a transactional service with auto-commit": {
			Request{
				Producer: "p", Claim: history.Claim{Delivery: history.ExactlyOnce},
				Service: Service{Commit: transactional},
			},
			deployed{"p": "transactional.id=hunter2|isolation.level=read_committed|"},
			deployed{"p": "transactional.id=hunter2|isolation.level=read_committed|enable.auto.commit=false|"},
		},
	} {
		for how, save := range map[string]func(string) string{
			"as it is":   asItIs,
			"on Windows": func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
		} {
			t.Run(name+" "+how, func(t *testing.T) {
				dir := c.before.save(t, save)
				a, err := newOrJava(c.in(dir))
				if err != nil {
					t.Fatal(err)
				}
				f := a.fix()
				if f == nil || f.patch == nil || f.patch.Error != "" || len(f.patch.Rest) > 0 {
					t.Fatalf("the fix is %+v", f)
				}
				faults := a.models.faults(clusters.Host{}).after(f.models)
				proof, err := f.models.scenario(a.Claim, faults, imitations)
				if err != nil {
					t.Fatal(err)
				}
				a.Report.Change, a.Report.Patch = f.changes, f.patch
				document, _ := json.Marshal(a.Report)
				all := f.patch.content + a.Report.Text("") + string(document) + string(proof.Source)
				if strings.Contains(all, "hunter2") {
					t.Errorf("a secret is shown:\n%s", all)
				}

				gitApply(t, f.patch)
				want := maps.Clone(c.before)
				maps.Copy(want, c.after)
				for name, text := range want {
					got, _ := os.ReadFile(filepath.Join(dir, name))
					if want := save(strings.ReplaceAll(text, "|", "\n")); string(got) != want {
						t.Errorf("%s is %q, want %q", name, got, want)
					}
				}
				if a, err = newOrJava(c.in(dir)); err != nil {
					t.Fatal(err)
				}
				if open := a.models.risks(a.Claim); len(open) > 0 || len(a.Report.unmodelledReasons()) > 0 {
					t.Errorf("the patched files leave %v open, and %v", open, a.Report.unmodelledReasons())
				}
			})
		}
	}
}

func TestWhatIsInNoFileIsLeftOutOfThePatch(t *testing.T) {
	dir := deployed{"p": "acks=1|enable.auto.commit=false|"}.save(t, asItIs)
	a, err := newOrJava(Request{Producer: "p", Service: Service{MinISR: 1, Commit: beforeProcessing}}.in(dir))
	if err != nil {
		t.Fatal(err)
	}
	f := a.fix()
	const want = "the topic: min.insync.replicas=2; the service: commit after processing"
	if got := strings.Join(f.patch.Rest, "; "); got != want || !strings.Contains(f.patch.content, "+acks=all") {
		t.Errorf("it leaves out %q, and has\n%s", got, f.patch.content)
	}
	if open := f.models.risks(a.Claim); len(open) > 0 {
		t.Errorf("the proof's model leaves %v open", open)
	}
	gitApply(t, f.patch)
	after, said := a.after(f)
	if a, err = New(after); err != nil || !said || len(a.models.risks(a.Claim)) > 0 {
		t.Errorf("the next audit is not safe (%v): %s", err, after.command(clusters.Host{}, 0))
	}
}
