package conventions

import (
	"os/exec"
	"strings"
	"testing"
)

func dependencies(t *testing.T, packages ...string) string {
	t.Helper()
	list := exec.Command("go", append([]string{"list", "-deps"}, packages...)...)
	list.Dir = root
	listed, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	return "\n" + string(listed)
}

func TestOnlyWhoAsksForKubernetesCompilesClientGo(t *testing.T) {
	if strings.Contains(dependencies(t, ".", "./ordealtest", "./clusters"), "k8s.io/") {
		t.Error("a module that imports ordealtest would compile Kubernetes's packages; `go mod why` shows the way")
	}
	command := dependencies(t, "./cmd/ordeal")
	if !strings.Contains(command, "\nk8s.io/client-go/dynamic\n") {
		t.Error("the command lacks client-go")
	}
	if strings.Contains(command, "\nk8s.io/client-go/kubernetes/scheme\n") {
		t.Error("the command has the types of every API group, which slows each build and each start")
	}
}
