package application

import (
	"strconv"
	"strings"

	"github.com/ordeal-harness/ordeal/internal/util/child"
	"github.com/ordeal-harness/ordeal/internal/util/secret"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

func (in *Instances) launch(s *slot) (process, error) {
	argv, variables := fill(in.spec.Command, in.spec.Env, in.placeholders(s), in.env.Secrets)
	if in.spec.Image == "" {
		return child.StartService(s.ctx, argv, variables, s.log)
	}
	run := imageRun{Image: in.spec.Image, Args: argv, Env: variables, Log: s.log, Watch: s.tap.Watch}
	if port, local := localPort(in.spec.Receiver); local {
		run.In = []int{port}
	}
	if port, local := localPort(s.url); local {
		run.Out = []int{port}
	}
	return startImage(s.ctx, run)
}

// runPlaceholders returns the values of those that are known before any instance starts.
func runPlaceholders(a spec.Application, seeds []string) map[string]string {
	return map[string]string{
		"bootstrap": strings.Join(seeds, ","),
		"input":     a.Input,
		"output":    a.Output,
		"group":     a.Group,
	}
}

func (in *Instances) placeholders(s *slot) map[string]string {
	values := runPlaceholders(in.spec.Application, s.tap.Seeds())
	values["instance"] = strconv.Itoa(s.number)
	values["port"] = strconv.Itoa(s.port)
	if in.spec.Receiver != "" {
		values["receiver"] = in.spec.Receiver
	}
	return values
}

// fill returns a program's arguments and variables, without any variable whose placeholders have no value.
func fill(command []string, env, values map[string]string, secrets *secret.Set) (argv, variables []string) {
	for name, value := range values {
		variables = append(variables, spec.Variable(name)+"="+value)
	}
	for name, value := range env {
		if spec.CanFill(value, values) {
			variables = append(variables, name+"="+spec.Fill(value, values))
		}
	}
	for _, word := range command {
		argv = append(argv, spec.Fill(word, values))
	}
	return secrets.Program(argv, variables)
}

// driveURL is empty unless the stage is driven.
func (in *Instances) driveURL(s *slot) string {
	if in.spec.Drive == nil {
		return ""
	}
	filled, _ := fill([]string{in.spec.Drive.HTTP}, in.spec.Env, in.placeholders(s), in.env.Secrets)
	return filled[0]
}
