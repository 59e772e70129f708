package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// mockAPIServer grants every right but one, and admits any pod. The test fails if anything is made.
func mockAPIServer(t *testing.T, denied string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("Content-Type", "application/json")
		switch {
		case strings.HasSuffix(r.URL.Path, "/selfsubjectaccessreviews"):
			const review = `{"apiVersion": "authorization.k8s.io/v1", "kind": "SelfSubjectAccessReview", ` +
				`"status": {"allowed": %t}}`
			fmt.Fprintf(w, review, !strings.Contains(string(body), `"`+denied+`"`))
		case r.URL.Query().Has("dryRun"):
			_, _ = w.Write(body)
		case strings.HasSuffix(r.URL.Path, "/resourcequotas"):
			fmt.Fprint(w, `{"apiVersion": "v1", "kind": "ResourceQuotaList", "items": []}`)
		default:
			t.Errorf("it asks for %s %s", r.Method, r.URL)
		}
	}))
	t.Cleanup(server.Close)
	t.Setenv("KUBECONFIG", write(t, filepath.Join(t.TempDir(), "config"), fmt.Sprintf(`
current-context: staging
contexts: [{name: staging, context: {cluster: mock, namespace: team}}]
clusters: [{name: mock, cluster: {server: %q}}]`, server.URL)))
}

func TestKubernetesIsRefusedBeforeAnythingIsMade(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	t.Setenv("KUBECONFIG", "missing")
	const on = " --cluster kubernetes "
	expect(t, 2, "there is no kubeconfig at missing", strings.Fields("run keyed"+on)...)
	expect(t, 4, "✗ config  there is no kubeconfig", strings.Fields("doctor"+on)...)

	mockAPIServer(t, "patch")
	expect(t, 2, "you lack the right to patch jobs", strings.Fields("verify --yes"+on)...)
	expect(t, 4, "✗ rights", strings.Fields("doctor --yes"+on)...)

	mockAPIServer(t, "nothing")
	for line, words := range map[string]string{
		"run keyed --namespace chaos":                  "--namespace needs --cluster kubernetes",
		"run keyed --namespace=" + on:                  "--namespace is empty",
		"run keyed --context prod" + on:                `has no context "prod"; it has staging`,
		"run keyed --pending-timeout 0s" + on:          "above zero",
		"verify --shards 2":                            "--shards needs --cluster kubernetes",
		"verify --parallel 2" + on:                     "need --shards",
		"verify --shards 0" + on:                       "--shards must be from 1",
		"verify --shards 2 --shard 1/2" + on:           "give one of the two",
		"verify keyed --shards 2 --client java" + on:   "Kafka's image lacks",
		"verify keyed --shards 2" + on:                 "cannot run in the pods",
		"doctor --cluster embedded":                    "doctor tries real Kafka",
		"role --namespace Chaos":                       "not a namespace's name",
		"run keyed" + on:                               `In namespace "team" of context "staging"`,
		"doctor" + on:                                  "would start one pod",
		"verify --shards 3 --shard-image own" + on:     "a Job of 3 shards, 3 at once",
		"hunt --shards 9 --shard-image own" + on:       "a Job of 9 shards, 4 at once",
		"verify keyed --shards 3 --shard-image x" + on: "a Job of 1 shard,",
	} {
		expect(t, 2, words, strings.Fields(line)...)
	}
	if left, _ := os.ReadDir("."); len(left) > 0 {
		t.Errorf("%v was made", left)
	}
}

func TestAutoNeverChoosesKubernetes(t *testing.T) {
	noDocker(t)
	mockAPIServer(t, "nothing")
	expect(t, 2, "needs real Kafka in Docker", "run", "acks-1-failover", "--yes")
	expect(t, 4, "Docker", "run", "keyed", "--kafka", "4.0", "--yes")
}
