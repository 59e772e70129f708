package workloads

import (
	"strings"

	"github.com/ordeal-harness/ordeal/internal/util/secret"
	"github.com/ordeal-harness/ordeal/workloads/internal/effects"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// Program is something of the user's choosing that a workload executes. Its placeholders and variables are not
// filled in.
type Program struct {
	// Role says what it is to the workload, such as "the application".
	Role    string
	Command []string
	// Image is the Docker image in which it runs. Without one, it runs from the working directory.
	Image string
	Env   map[string]string
}

// Programs lists all that the `application` section executes.
func (c Config) Programs() []Program {
	a := c.Application
	if a == nil {
		return nil
	}
	programs := []Program{{Role: "the application", Command: a.Command, Image: a.Image, Env: a.Env}}
	for _, command := range effects.Commands(*a) {
		programs = append(programs, Program{Role: "a reader of the application's effects", Command: command})
	}
	return programs
}

// ProgramTexts lists the strings that reach the application, any of which may hold a secret or name a variable.
func (c Config) ProgramTexts() []secret.Text {
	a := c.Application
	if a == nil {
		return nil
	}
	texts := append(secret.Arguments(a.Command), secret.Text{Value: a.Record, Script: true})
	for _, name := range spec.RunPlaceholders() {
		texts = append(texts, secret.Text{Name: "ORDEAL_" + strings.ToUpper(name)}) // Ordeal sets these itself
	}
	for name, value := range a.Env {
		texts = append(texts, secret.Text{Name: name, Value: value})
	}
	return append(texts, effects.Texts(*a)...)
}
