package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// programs holds what build has linked, which takes seconds each time.
var programs = map[string][]byte{}

// build builds a program of this module, for Linux containers too.
func build(t *testing.T, pkg string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), filepath.Base(pkg))
	if program, built := programs[pkg]; built {
		if err := os.WriteFile(path, program, 0o777); err != nil {
			t.Fatal(err)
		}
		return path
	}
	command := exec.Command("go", "build", "-o", path, "github.com/ordeal-harness/ordeal/"+pkg)
	command.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	if program, err := os.ReadFile(path); err == nil {
		programs[pkg] = program
	}
	return path
}

func example(t *testing.T, name string, replace ...string) string {
	text, err := os.ReadFile("../../examples/enricher/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return scenario(t, strings.NewReplacer(replace...).Replace(string(text)))
}

func TestTheExampleAsACommand(t *testing.T) {
	program := build(t, "examples/enricher")
	file := example(t, "command.yaml", "bin/enricher", program)
	ordeal(t, 1, "lost-delivery", embedded(t, "run", file)...)
	ordeal(t, 0, "PASS", embedded(t, "run", file, "--fixed")...)
	ordeal(t, 4, "has nothing at $.order.number", embedded(t, "run", example(t, "command.yaml", "bin/enricher", program, "order.id", "order.number"))...)
}

func TestTheExampleAsAnImage(t *testing.T) {
	daemon(t)
	needTools(t, "docker")
	const image = "ordeal-example/enricher:test"
	context := filepath.Dir(build(t, "examples/enricher"))
	if out, err := exec.Command("docker", "build", "-q", "-t", image, "-f", "../../examples/enricher/Dockerfile", context).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	t.Cleanup(func() { _ = exec.Command("docker", "rmi", image).Run() })
	ordeal(t, 0, "PASS", embedded(t, "run", example(t, "image.yaml", "ordeal-example/enricher", image), "--fixed")...)
	ordeal(t, 4, "is not present", embedded(t, "run", example(t, "image.yaml", "ordeal-example/enricher", image+"-none"))...)
}

func TestABrokenApplicationIsNoVerdict(t *testing.T) {
	for command, words := range map[string]string{
		"[no-such-program]": "did not start",
		`[sh, -c, "echo no license for $ORDEAL_INPUT >&2; exit 3"]`: "no license for ordeal-",
	} {
		ordeal(t, 4, words, embedded(t, "run", scenario(t, "claim: {order: key}\napplication: {command: "+command+"}"))...)
	}
}
