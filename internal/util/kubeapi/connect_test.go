package kubeapi

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const kubeconfig = `
current-context: staging
contexts:
  - {name: staging, context: {cluster: one, user: me, namespace: team}}
  - {name: plain, context: {cluster: one, user: me}}
clusters: [{name: one, cluster: {server: "https://me:hunter2@127.0.0.1:1"}}]
users: [{name: me, user: {token: hunter2}}]
`

func TestConnectNamesWhatItUsesOrWhatIsWrongAndNoCredential(t *testing.T) {
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	for _, c := range []struct{ file, context, namespace, want string }{
		{kubeconfig, "", "", `namespace "team" of context "staging" (https://127.0.0.1:1)`},
		{kubeconfig, "plain", "", `namespace "default" of context "plain"`},
		{kubeconfig, "", "chaos", `namespace "chaos" of context "staging"`},
		{kubeconfig, "prod", "", `has no context "prod"; it has plain, staging`},
		{kubeconfig, "", "Chaos", `"Chaos" is not a namespace's name`},
		{strings.Replace(kubeconfig, "current-context: staging", "", 1), "", "", "name one with --context"},
		{strings.Replace(kubeconfig, "{token: hunter2}", "hunter2", 1), "", "", "cannot be read"},
		{"", "", "", "there is no kubeconfig at "},
	} {
		path := filepath.Join(t.TempDir(), "config")
		t.Setenv("KUBECONFIG", path)
		if c.file != "" {
			if err := os.WriteFile(path, []byte(c.file), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		var got string
		if client, err := Connect(c.context, c.namespace); err != nil {
			got = err.Error()
		} else {
			got = client.String()
		}
		if !strings.Contains(got, c.want) || strings.Contains(got, "hunter2") {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
