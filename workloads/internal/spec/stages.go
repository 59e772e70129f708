package spec

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	stageName = regexp.MustCompile(`^[a-zA-Z0-9][a-zA-Z0-9_-]{0,39}$`)
	// topicName leaves room for the names that are derived from one, and keeps off Kafka's own topics.
	topicName = regexp.MustCompile(`^_?[a-zA-Z0-9-][a-zA-Z0-9._-]{0,198}$`)
)

// StagePath is the scenario key of one of so many stages.
func StagePath(index, stages int) string {
	if stages == 1 {
		return "application"
	}
	return fmt.Sprint("application.", index)
}

// ResolveStages returns the `application` section with its defaults and all its names, and its first mistake. run is
// the topic that the run has drawn. A fixed input takes its place, and other names derive from the one that is used.
func ResolveStages(given []Application, run string) (stages []Application, err error) {
	for i, a := range given {
		path := StagePath(i, len(given))
		a, mistake := a.resolve(path)
		if i == 0 {
			a.Input = cmp.Or(a.Input, run)
			run = a.Input
			mistake = cmp.Or(mistake, a.checkRecord(path, slices.ContainsFunc(given, Application.needsIDs)))
		} else {
			a.Input = cmp.Or(a.Input, stages[i-1].Writes())
			a.Record = stages[0].Record // it says what stands around an id
		}
		a.Output = cmp.Or(a.Output, run+"."+cmp.Or(a.Name, "output"))
		a.Group = cmp.Or(a.Group, run+"-"+cmp.Or(a.Name, "application"))
		err = cmp.Or(err, mistake, given[i].checkFixedNames(path), firstBroken(path,
			rule{a.Name == "" && len(given) > 1, "name", "each of several stages needs one"},
			rule{i > 0 && given[i].Record != "", "record", "only the first stage has one: leave this out"},
			rule{i > 0 && a.Drive != nil, "drive", "only the first stage can be driven"},
		), a.checkDistinct(path, stages))
		stages = append(stages, a)
	}
	return stages, err
}

func (a Application) checkFixedNames(path string) error {
	const noTopic = "this cannot name a topic: use up to 200 letters, digits and . _ -, and begin with no . or __"
	return firstBroken(path,
		rule{a.Name != "" && !stageName.MatchString(a.Name), "name", "use up to 40 letters, digits, - and _"},
		rule{a.Input != "" && !topicName.MatchString(a.Input), "input", noTopic},
		rule{a.Output != "" && !topicName.MatchString(a.Output), "output", noTopic},
		rule{len(a.Group) > 249 || strings.ContainsFunc(a.Group, unicode.IsControl) || strings.Contains(a.Group, "{{"),
			"group", "use up to 249 printable characters, and no placeholder"},
	)
}

func (a Application) checkDistinct(path string, earlier []Application) error {
	has := func(same func(Application) bool) bool { return slices.ContainsFunc(earlier, same) }
	usesOutput := func(e Application) bool { return e.Input == a.Output || e.Output == a.Output }
	return firstBroken(path,
		rule{has(func(e Application) bool { return e.Name == a.Name }), "name", "an earlier stage has it too"},
		rule{has(func(e Application) bool { return e.Group == a.Group }), "group", "an earlier stage has it too"},
		rule{a.Output == a.Input || has(usesOutput),
			"output", "this stage or an earlier one uses that topic already: each needs an output of its own"},
	)
}

// Writes is the topic that the next stage reads by default.
func (a Application) Writes() string {
	if a.Drive != nil {
		return a.Input
	}
	return a.Output
}

// Label names the stage in a message.
func (a Application) Label() string {
	if a.Name == "" {
		return "the application"
	}
	return "the stage " + a.Name
}

// HasEffects is false for a driven stage that does nothing but write the log.
func (a Application) HasEffects() bool { return a.Drive == nil || a.Effects != nil }
