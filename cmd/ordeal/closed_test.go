//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/ordeal-harness/ordeal/internal/util/testenv"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

// withCredentials starts a cluster that wants a password, and returns the command that runs a scenario on it.
func withCredentials(t *testing.T, file string, more ...string) []string {
	fake, err := kfake.NewCluster(kfake.EnableSASL(), kfake.Superuser("PLAIN", "alice", password),
		kfake.GroupMinSessionTimeout(time.Second))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(fake.Close)
	t.Setenv("ORDEAL_SASL_PASSWORD", password)
	return append(external(t, fake, "run", file, "--sasl-mechanism", "plain", "--sasl-user", "alice"), more...)
}

// asNobody returns the words that run a program as the user 65534.
func asNobody(t *testing.T) []string {
	words := []string{"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"}
	if os.Geteuid() != 0 {
		words = append([]string{"sudo", "-n"}, words...)
	}
	testenv.Require(t, "root or sudo, and setpriv", exec.Command(words[0], append(words[1:], "true")...).Run())
	return words
}

// askVersions sends ApiVersions to the address $1, and prints whether Kafka answered.
const askVersions = `trap "" PIPE
	{ printf '\0\0\0\x0a\0\x12\0\0\0\0\0\x01\xff\xff' >&3; [ "$(head -c 8 <&3 | wc -c)" = 8 ]
	} 2>/dev/null 3<>"/dev/tcp/${1/://}" && echo answered || echo refused`

// runBesideAStranger runs an application, and holds the load with a command fault while this user and another
// try each of the run's ports, which seeds returns.
func runBesideAStranger(t *testing.T, application string, seeds func() string) {
	needTools(t, "bash")
	nobody, dir := asNobody(t), t.TempDir()
	hold := "[sh, -c, 'cd " + dir + "; touch held; until [ -e tried ]; do sleep 0.1; done']"
	args := withCredentials(t, scenario(t, "claim: {order: key}\nduration: 1s\napplication: "+application+
		"\nfaults: [{kind: command, for: 100ms, run: "+hold+", repair: ['true']}]"))
	var run sync.WaitGroup
	var o outcome
	run.Go(func() { o = expect(t, 0, "PASS", args...) })
	if wait.Until(t.Context(), 2*time.Minute, func() bool { return exists(filepath.Join(dir, "held")) }) {
		for seed := range strings.SplitSeq(seeds(), ",") {
			for want, user := range map[string][]string{"answered": nil, "refused": nobody} {
				argv := append(user, "timeout", "30", "bash", "-c", askVersions, "bash", seed)
				if got, err := exec.Command(argv[0], argv[1:]...).Output(); strings.TrimSpace(string(got)) != want {
					t.Errorf("%q at %s: %q, want %s (%v)", user, seed, got, want, err)
				}
			}
		}
	}
	write(t, filepath.Join(dir, "tried"), "")
	run.Wait()
	if !strings.Contains(o.stderr, "refused a connection to the external cluster from user 65534") {
		t.Errorf("the run did not tell of the stranger:\n%s", o.stderr)
	}
}

// enricher holds the keys of an application that is the example's program.
const enricher = `count: 1, patience: 1s, record: '{"id": "order-{{id}}", "account": "{{key}}", "cents": {{amount}}}',
  id-path: $.order.id, env: {KAFKA_BROKERS: "{{bootstrap}}", KAFKA_GROUP: "{{group}}", ORDERS_TOPIC: "{{input}}",
  ENRICHED_TOPIC: "{{output}}"}`

func TestAnExternalClusterServesTheApplicationAndNoOtherUser(t *testing.T) {
	file, program := filepath.Join(t.TempDir(), "seeds"), build(t, "examples/enricher")
	command := fmt.Sprintf(`[sh, -c, 'printf %%s "$KAFKA_BROKERS" > %s; exec %s -fixed']`, file, program)
	runBesideAStranger(t, "{command: "+command+", "+enricher+"}", func() string {
		seeds, _ := os.ReadFile(file)
		return string(seeds)
	})
}

// The example's image runs as the same user as the stranger does.
func TestAnExternalClusterServesAnImageAndNotTheRestOfItsUser(t *testing.T) {
	image := exampleImage(t)
	runBesideAStranger(t, "{image: '"+image+"', command: [-fixed], "+enricher+"}", func() (seeds string) {
		var env []string
		container := docker(t, "ps", "-q", "--filter", fmt.Sprint("label=ordeal.pid=", os.Getpid()),
			"--filter", "name=application$")
		_ = json.Unmarshal([]byte(docker(t, "inspect", "-f", "{{json .Config.Env}}", container)), &env)
		for _, pair := range env {
			if value, found := strings.CutPrefix(pair, "KAFKA_BROKERS="); found {
				seeds = value
			}
		}
		return seeds
	})
}

// Java's sockets are IPv6 ones, even to an IPv4 address.
func TestAnExternalClusterServesADriver(t *testing.T) {
	needTools(t, "mvn", "javac")
	file := scenario(t, "claim: {order: key}\nduration: 1s\nproducers: {count: 1}\nconsumers: {count: 1}\n"+
		"faults: [{kind: drop-ack}]")
	expect(t, 0, "PASS", withCredentials(t, file, "--client", "java")...)
}
