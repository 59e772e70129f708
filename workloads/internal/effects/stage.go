package effects

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/secret"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// maxSource is the most characters of a query or a command that name its source.
const maxSource = 48

// Stage is a valid application, with the names that it has in one run.
type Stage struct {
	// Name is empty for an application that is not one of several.
	Name string
	// Input is the topic that Group reads, and Output fills in {{output}}.
	Group, Input, Output string
	// Scope is the key of its settings in the history's header.
	Scope       string
	Application spec.Application
}

// Topics returns those that the run creates for a stage's effects. The log that a driven stage writes is not one.
func Topics(s Stage) (topics []string) {
	for _, g := range Groups(s, "") {
		if g.Output != "" && g.Output != s.Input && !g.Effect.Calls && !slices.Contains(topics, g.Output) {
			topics = append(topics, g.Output)
		}
	}
	return topics
}

// Groups describes each of a stage's effects for the history's header. log is the producers' topic.
func Groups(s Stage, log string) (groups []history.Group) {
	entries := entriesOf(s.Application)
	for i, e := range entries {
		k := kindsOf(e)[0]
		g := history.Group{Name: cmp.Or(s.Name, s.Group), Topics: []string{log}, Scope: s.Scope}
		if k.log != nil {
			g.Output = k.log(s, e)
		}
		g.Effect = &history.Effect{
			Stage: s.Name, Group: s.Group, Input: s.Input, Kind: k.key, Calls: k.calls,
			Source: k.key + " " + clip(strings.Join(strings.Fields(k.valueIn(e)), " "), maxSource),
			When:   e.When, Check: e.Check, Instead: e.Instead, State: e.State,
		}
		if e.Source[topicKey] != "" {
			g.Effect.Source = k.key + " " + g.Output
		}
		if slices.ContainsFunc(groups, func(o history.Group) bool { return o.Effect.Source == g.Effect.Source }) {
			g.Effect.Source += fmt.Sprint(", effect ", i+1)
		}
		if len(entries) > 1 {
			g.Name += " (" + g.Effect.Source + ")"
		}
		groups = append(groups, g)
	}
	return groups
}

// Receives says whether an application has an effect that {{receiver}} is for.
func Receives(a spec.Application) bool {
	takesCalls := func(k kind) bool { return k.calls }
	return slices.ContainsFunc(a.Effects, func(e spec.Effect) bool {
		return slices.ContainsFunc(kindsOf(e), takesCalls)
	})
}

// OwesRecords says whether an application writes to a topic when all goes well.
func OwesRecords(a spec.Application) bool {
	return a.Drive != nil || slices.ContainsFunc(entriesOf(a), func(e spec.Effect) bool {
		return e.Source[topicKey] != "" && !e.Instead
	})
}

// Commands returns those that an application's effects and codec execute.
func Commands(a spec.Application) (commands [][]string) {
	if len(a.Codec) > 0 {
		commands = append(commands, a.Codec)
	}
	for _, e := range a.Effects {
		if len(e.Command) > 0 {
			commands = append(commands, e.Command)
		}
	}
	return commands
}

// Texts returns the strings of an application's effects and codec that may hold a secret or name a variable.
func Texts(a spec.Application) (texts []secret.Text) {
	for _, command := range Commands(a) {
		texts = append(texts, secret.Arguments(command)...)
	}
	for _, e := range a.Effects {
		if e.Database != "" {
			texts = append(texts, secret.Text{Value: withBraces(e.Database)})
		}
	}
	return texts
}

// program fills in the placeholders and variables of a command, and returns it with the stage's variables.
func (r Run) program(command []string) (argv, env []string) {
	a := r.Stage.Application
	a.Input, a.Output, a.Group = r.Stage.Input, r.Stage.Output, r.Stage.Group
	return r.Env.Secrets.Program(a.Program(command, a.RunPlaceholders(r.Env.Seeds)))
}

func clip(text string, most int) string {
	for at := range text {
		if most--; most < 0 {
			return text[:at] + "…"
		}
	}
	return text
}
