//go:build kubernetes

// Package localtest runs the command against the cluster of .ci/kubernetes. `make test-kubernetes` starts both. Ordeal
// has only the rights of `ordeal role`, and the tests look on as the cluster's administrator.
package localtest

import (
	"bytes"
	"crypto/rand"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/ordeal-harness/ordeal/internal/util/wait"
	"github.com/ordeal-harness/ordeal/reports"
)

const (
	bin = "../../../bin/"
	// patience bounds what has no bound of its own to test.
	patience = 10 * time.Minute
)

func kubectl(t *testing.T, stdin string, args ...string) string {
	t.Helper()
	command := exec.Command("kubectl", append([]string{"--kubeconfig", bin + "kubernetes/admin.conf"}, args...)...)
	command.Stdin = strings.NewReader(stdin)
	var stderr bytes.Buffer
	command.Stderr = &stderr
	out, err := command.Output()
	if err != nil {
		t.Fatalf("kubectl %q: %v\n%s", args, err, &stderr)
	}
	return strings.TrimSpace(string(out))
}

// namespace is a test's own.
type namespace struct {
	t                *testing.T
	name, kubeconfig string
	token            string
}

var tokenField = regexp.MustCompile(`token: ".*"`)

// newNamespace has the printed Role, and a bystander's pod, which must come through the test untouched.
func newNamespace(t *testing.T) *namespace {
	n := &namespace{t: t, name: "test-" + strings.ToLower(rand.Text()[:8])}
	n.kubeconfig = filepath.Join(t.TempDir(), "config")
	kubectl(t, "", "create", "namespace", n.name)
	t.Cleanup(func() { kubectl(t, "", "delete", "namespace", n.name, "--wait=false") })
	role, err := exec.Command(bin+"ordeal", "role", "--namespace", n.name).Output()
	if err != nil {
		t.Fatal(err)
	}
	kubectl(t, string(role), "apply", "-f", "-")
	n.token = n.kubectl("create", "token", "ordeal")
	certificate, _ := filepath.Abs(bin + "kubernetes/server.crt")
	config := tokenField.ReplaceAllString(read(t, bin+"kubernetes/ordeal.conf"), "token: "+n.token)
	write(t, n.kubeconfig, strings.Replace(config, "server.crt", certificate, 1))

	n.kubectl("wait", "--for=create", "serviceaccount/default")
	n.kubectl("run", "bystander", "--image", "ordeal-kubernetes/pause", "--image-pull-policy", "Never",
		"--labels", "app.kubernetes.io/managed-by=ordeal,ordeal.run=another")
	n.kubectl("wait", "--for=condition=Ready", "pod/bystander", "--timeout=2m")
	version := func() string { return n.kubectl("get", "pod/bystander", "-o", "jsonpath={.metadata.resourceVersion}") }
	before := version()
	t.Cleanup(func() {
		if version() != before {
			t.Error("the bystander's pod has changed")
		}
	})
	return n
}

func (n *namespace) kubectl(args ...string) string {
	n.t.Helper()
	return kubectl(n.t, "", append([]string{"--namespace", n.name}, args...)...)
}

// left lists what the namespace has that it did not begin with.
func (n *namespace) left() string {
	all := n.kubectl("get", "all,configmaps,secrets", "-o", "name")
	return strings.TrimSpace(strings.NewReplacer("pod/bystander", "", "configmap/kube-root-ca.crt", "").Replace(all))
}

// awaitEmpty returns how long that took.
func (n *namespace) awaitEmpty(limit time.Duration) time.Duration {
	n.t.Helper()
	began := time.Now()
	for left := n.left(); left != ""; left = n.left() {
		if time.Since(began) > limit {
			n.t.Fatalf("after %s, these are left:\n%s", limit, left)
		}
		time.Sleep(2 * time.Second)
	}
	return time.Since(began).Round(time.Second)
}

// ordeal is the command at work in a namespace.
type ordeal struct {
	*exec.Cmd
	n        *namespace
	out, log string
	began    time.Time
}

func (n *namespace) start(line string) *ordeal {
	n.t.Helper()
	o := &ordeal{n: n, out: filepath.Join(n.t.TempDir(), "out"), log: filepath.Join(n.t.TempDir(), "log")}
	args := append(strings.Fields(line), "--cluster", "kubernetes", "--namespace", n.name, "--yes")
	if args[0] != "doctor" {
		args = append(args, "--out", o.out)
	}
	log, err := os.Create(o.log)
	if err != nil {
		n.t.Fatal(err)
	}
	defer log.Close()
	o.Cmd = exec.CommandContext(n.t.Context(), bin+"ordeal", args...)
	o.Env = append(os.Environ(), "KUBECONFIG="+n.kubeconfig)
	o.Stdout, o.Stderr, o.began = log, log, time.Now()
	if err := o.Start(); err != nil {
		n.t.Fatal(err)
	}
	return o
}

// await waits for the command to print something, and returns the pattern's last group.
func (o *ordeal) await(pattern string) string {
	t := o.n.t
	t.Helper()
	var match []string
	printed := regexp.MustCompile(pattern)
	if !wait.Until(t.Context(), patience, func() bool {
		text := read(t, o.log)
		match = printed.FindStringSubmatch(text)
		return match != nil || strings.Contains(text, "\nordeal: ")
	}) || match == nil {
		t.Fatalf("it did not print %s:\n%s", pattern, read(t, o.log))
	}
	return match[len(match)-1]
}

// expect waits for the command's end. It must have left nothing in the namespace, and no token in its folder.
func (o *ordeal) expect(code int, words ...string) (took time.Duration) {
	t := o.n.t
	t.Helper()
	_ = o.Wait()
	took = time.Since(o.began).Round(time.Second)
	printed := read(t, o.log)
	t.Logf("ordeal %s took %s:\n%s", strings.Join(o.Args[1:], " "), took, printed)
	if got := o.ProcessState.ExitCode(); got != code {
		t.Errorf("it exited with %d, and not %d", got, code)
	}
	for _, word := range words {
		if !strings.Contains(printed, word) {
			t.Errorf("it did not print %q", word)
		}
	}
	o.n.awaitEmpty(5 * time.Second)
	// Every token of this cluster's, a shard's too, begins with the same header.
	header, _, _ := strings.Cut(o.n.token, ".")
	_ = filepath.WalkDir(filepath.Dir(o.out), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.Contains(printed+read(t, path), header) {
			t.Errorf("a token is in %s, or was printed", path)
		}
		return nil
	})
	return took
}

func (o *ordeal) suite() reports.Suite {
	s, err := reports.ReadSuiteJSON([]byte(read(o.n.t, filepath.Join(o.out, "suite.json"))))
	if err != nil {
		o.n.t.Fatal(err)
	}
	return s
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// small writes a scenario for one broker, which starts soon. Its one replica leaves the loss of a write open.
func small(t *testing.T, name, more string) string {
	const text = "claim: {delivery: at-least-once, order: key, allow: [lost-write]}\n" +
		"cluster: {brokers: 1}\nproducers: {rate: 200}\n"
	return write(t, filepath.Join(t.TempDir(), name+".yaml"), text+more)
}
