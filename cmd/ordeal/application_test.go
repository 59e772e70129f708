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
	expect(t, 1, "lost-delivery", embedded(t, "run", file)...)
	expect(t, 0, "PASS", embedded(t, "run", file, "--fixed")...)
	wrongPath := example(t, "command.yaml", "bin/enricher", program, "order.id", "order.number")
	expect(t, 4, "has nothing at $.order.number", embedded(t, "run", wrongPath)...)
}

// docker runs the Docker CLI, and returns what it printed.
func docker(t *testing.T, args ...string) string {
	t.Helper()
	out, err := exec.Command("docker", args...).CombinedOutput()
	if err != nil {
		t.Errorf("docker %s: %v: %s", args[0], err, out)
	}
	return strings.TrimSpace(string(out))
}

// exampleImage builds an image of the example for this test, and returns its name.
func exampleImage(t *testing.T) string {
	daemon(t)
	needTools(t, "docker")
	const image = "ordeal-example/enricher:test"
	context := filepath.Dir(build(t, "examples/enricher"))
	docker(t, "build", "-q", "-t", image, "-f", "../../examples/enricher/Dockerfile", context)
	t.Cleanup(func() { docker(t, "rmi", image) })
	return image
}

func TestTheExampleAsAnImage(t *testing.T) {
	image := exampleImage(t)
	present := example(t, "image.yaml", "ordeal-example/enricher", image)
	expect(t, 0, "PASS", embedded(t, "run", present, "--fixed")...)
	absent := example(t, "image.yaml", "ordeal-example/enricher", image+"-none")
	expect(t, 4, "is not present", embedded(t, "run", absent)...)
}

func TestABrokenApplicationIsNoVerdict(t *testing.T) {
	for command, words := range map[string]string{
		"[no-such-program]": "did not start",
		`[sh, -c, "echo no license for $ORDEAL_INPUT >&2; exit 3"]`: "no license for ordeal-",
	} {
		file := scenario(t, "claim: {order: key}\napplication: {command: "+command+"}")
		expect(t, 4, words, embedded(t, "run", file)...)
	}
}
