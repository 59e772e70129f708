package springprobe

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/internal/usecase/audit/framework"
	"github.com/ordeal-harness/ordeal/internal/util/buildtool"
	"github.com/ordeal-harness/ordeal/internal/util/testenv"
)

var (
	fileCount = flag.Int("files", 25, "how many random deployments Spring Boot gets")
	seed      = flag.Uint64("seed", 1, "the seed of the random deployments")
)

var compared = map[string][]string{
	framework.Producer: {
		"acks", "enable.idempotence", "retries", "max.in.flight.requests.per.connection", "transactional.id",
		"linger.ms", "partitioner.class", "batch.size", "buffer.memory", "compression.type", "key.serializer",
	},
	framework.Consumer: {
		"enable.auto.commit", "auto.offset.reset", "isolation.level", "max.poll.records", "auto.commit.interval.ms",
		"heartbeat.interval.ms", "max.poll.interval.ms", "fetch.min.bytes", "fetch.max.wait.ms",
		"partition.assignment.strategy",
	},
}

func requireBuildTools(t *testing.T) {
	_, err := exec.LookPath("mvn")
	testenv.Require(t, "Maven", err)
}

func (d *deployment) save(t *testing.T) {
	d.Dir = t.TempDir()
	for name, text := range d.files {
		if err := os.WriteFile(filepath.Join(d.Dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

// read returns what Ordeal makes of a deployment, in the form of Boot's answer, and the keys that it would ask about.
func (d *deployment) read(bound *framework.Bound) (got framework.Bound, sources framework.Sources, err error) {
	got = framework.Bound{Producer: map[string]string{}, Consumer: map[string]string{}, AckMode: "batch"}
	for role, given := range map[string]map[string]string{"producer": got.Producer, "consumer": got.Consumer} {
		f, errRole := framework.Read(framework.Request{
			Path: filepath.Join(d.Dir, d.main), Role: role, Profile: d.Profile, Bound: bound,
			Names: framework.Names{Java: compared[role]},
			LookupEnv: func(name string) (string, bool) {
				value, set := d.Environment[name]
				return value, set
			},
		})
		if err = errors.Join(err, errRole); errRole != nil {
			continue
		}
		c := f.Clients[0]
		sources = c.Boot
		for _, s := range c.Settings {
			given[s.Name] = s.From.Value
		}
		for _, p := range c.Honoured {
			if strings.HasSuffix(strings.ToLower(p.Name), "mode") {
				got.AckMode = p.Value
			}
		}
		got.Transactional = got.Transactional || c.Commit.Value == framework.Transactional
	}
	return got, sources, err
}

// outcome puts into words all that is compared.
func outcome(b framework.Bound, err error) string {
	if err != nil || b.BadKey != "" || b.Refusal != "" {
		return "does not start"
	}
	words := []string{b.AckMode, fmt.Sprint("transactional=", b.Transactional)}
	for role, given := range map[string]map[string]string{"producer": b.Producer, "consumer": b.Consumer} {
		for _, name := range compared[role] {
			if value, has := given[name]; has && !strings.HasSuffix(value, ".StringSerializer") {
				words = append(words, role+" "+name+"="+value)
			}
		}
	}
	slices.Sort(words)
	return strings.Join(words, ", ")
}

// loadedByBoot returns Boot's answers when it reads the files itself.
func loadedByBoot(t *testing.T, deployments []*deployment) []framework.Bound {
	dir, err := provide(t.Context(), func(string) {})
	if err != nil {
		t.Fatal(err)
	}
	classes := t.TempDir()
	if _, err := buildtool.Run(t.Context(), "javac", "-Xlint:all,-path,-classfile", "-Werror", "-cp", classPath(dir),
		"-d", classes, "Probe.java", "testdata/FromFiles.java"); err != nil {
		t.Fatal(err)
	}
	input, _ := json.Marshal(deployments)
	answers, err := run(t.Context(), classes+string(os.PathListSeparator)+classPath(dir), "FromFiles",
		bytes.NewBuffer(input), len(deployments))
	if err != nil {
		t.Fatal(err)
	}
	return answers
}

// Boot loads each deployment's files itself. The tables must agree with it, and so must the probe, which gets only
// the keys that Ordeal has picked.
func TestTheTablesAndTheProbeAgreeWithSpringBoot(t *testing.T) {
	requireBuildTools(t)
	g := generator{rand.New(rand.NewPCG(*seed, 0))}
	var deployments []*deployment
	for range *fileCount {
		d := g.deployment()
		d.save(t)
		deployments = append(deployments, d)
	}
	var (
		started  []*deployment
		asked    []framework.Sources
		wanted   []string
		distinct = map[string]bool{}
	)
	for i, real := range loadedByBoot(t, deployments) {
		d := deployments[i]
		got, sources, err := d.read(nil)
		want := outcome(real, nil)
		distinct[want] = true
		if outcome(got, err) != want {
			t.Errorf("%s\nthe tables: %s (%v)\nBoot:       %s (%s%s)",
				d, outcome(got, err), err, want, real.BadKey, real.Refusal)
		} else if err == nil {
			started, asked, wanted = append(started, d), append(asked, sources), append(wanted, want)
		}
	}
	answers, err := Ask(t.Context(), func(string) {}, asked...)
	if err != nil {
		t.Fatal(err)
	}
	for i, d := range started {
		if got, _, err := d.read(&answers[i]); outcome(got, err) != wanted[i] {
			t.Errorf("%s\nthe probe: %s (%v)\nBoot:      %s", d, outcome(got, err), err, wanted[i])
		}
	}
	t.Logf("%d deployments, of which %d start, with %d outcomes", len(deployments), len(started), len(distinct))
	if len(started) == len(deployments) || len(distinct) < len(deployments)/2 {
		t.Error("the deployments are too much alike to show anything")
	}
}

func (d *deployment) String() string {
	text := fmt.Sprintf("%s with --profile %q in %v", d.main, d.Profile, d.Environment)
	for _, name := range slices.Sorted(maps.Keys(d.files)) {
		text += "\n== " + name + "\n" + d.files[name]
	}
	return text
}
