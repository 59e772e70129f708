package workloads

import (
	"maps"
	"slices"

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

// Programs lists all that the `application` section executes, and the databases and URLs that it has Ordeal reach.
func (c Config) Programs() (programs []Program) {
	for _, a := range c.Application {
		programs = append(programs, Program{Role: a.Label(), Command: a.Command, Image: a.Image, Env: a.Env})
		add := func(role string, command ...string) {
			if len(command) > 0 {
				programs = append(programs, Program{Role: role, Command: command})
			}
		}
		add("before it", a.Before...)
		add("after it", a.After...)
		for _, command := range effects.Commands(a) {
			add("to encode or read its records", command...)
		}
		for _, e := range a.Effects {
			if e.Database != "" {
				add("a database, and the query on it", slices.AppendSeq([]string{e.Database}, maps.Values(e.Source))...)
			}
		}
		if a.Drive != nil {
			add("a URL to which each record is POSTed", a.Drive.HTTP)
		}
	}
	return programs
}

// ProgramTexts lists, for each stage, the strings that reach it. Any may hold a secret or name a variable.
func (c Config) ProgramTexts() (stages [][]secret.Text) {
	for _, a := range c.Application {
		texts := slices.Concat(
			secret.Arguments(a.Command), secret.Arguments(a.Before), secret.Arguments(a.After), effects.Texts(a),
		)
		texts = append(texts, secret.Text{Value: a.Record, Script: true})
		if a.Drive != nil {
			texts = append(texts, secret.Text{Value: a.Drive.HTTP})
		}
		for _, name := range spec.InstancePlaceholders() {
			texts = append(texts, secret.Text{Name: spec.Variable(name)}) // Ordeal sets these itself
		}
		for name, value := range a.Env {
			texts = append(texts, secret.Text{Name: name, Value: value})
		}
		stages = append(stages, texts)
	}
	return stages
}
