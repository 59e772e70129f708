package spec

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ordeal-harness/ordeal/internal/util/nearest"
)

// Application is the `application` section: the user's own program, which reads the producers'
// topic and writes one record to another for each.
type Application struct {
	Command  []string          `yaml:"command" doc:"The program and its arguments, run with no shell from the working directory. With image, the arguments of its entry point."`
	Image    string            `yaml:"image" doc:"A Docker image that is present. It runs in the host's network."`
	Env      map[string]string `yaml:"env" doc:"More environment variables. Here and in command, {{bootstrap}}, {{input}}, {{output}}, {{group}} and {{instance}} are filled in."`
	Count    int               `yaml:"count" default:"2" min:"1" max:"64" doc:"How many instances run."`
	Restart  bool              `yaml:"restart" doc:"Start an instance again when it exits by itself. Otherwise that ends the run."`
	Record   string            `yaml:"record" doc:"The JSON of an input record, with {{id}}, {{key}}, {{seq}} and {{amount}} filled in. The default has each under its name."`
	IDPath   string            `yaml:"id-path" doc:"Where an output's JSON has its input's id, such as $.order.id. The default is $.id."`
	IDHeader string            `yaml:"id-header" doc:"The header in which inputs carry their id and outputs repeat it, in place of id-path."`
	Patience time.Duration     `yaml:"patience" default:"10s" min:"1s" max:"50s" doc:"How long the program must be quiet at the end, before no missing or second output is expected."`
}

const usualRecord = `{"id": "{{id}}", "key": "{{key}}", "seq": {{seq}}, "amount": {{amount}}}`

var (
	placeholder = regexp.MustCompile(`\{\{([a-zA-Z_-]+)\}\}`)
	jsonPath    = regexp.MustCompile(`^\$(\.[^.\[\]]+|\[\d{1,6}\])*$`)
	variable    = regexp.MustCompile(`^[^=\x00]+$`)
)

// Resolve returns the section with its defaults, and its first mistake.
func (a Application) Resolve() (Application, error) {
	err := applyTags(reflect.ValueOf(&a).Elem(), "application")
	both := a.IDPath != "" && a.IDHeader != ""
	if a.Record = cmp.Or(a.Record, usualRecord); a.IDHeader == "" && !strings.HasPrefix(a.IDPath, "$") {
		a.IDPath = "$." + cmp.Or(a.IDPath, "id")
	}
	surroundings := RunPlaceholders()
	err = cmp.Or(err, onlyKnown("record", a.Record, "id", "key", "seq", "amount"), onlyKnown("command", strings.Join(a.Command, " "), surroundings...))
	for name, value := range a.Env {
		err = cmp.Or(err, onlyKnown("env", value, surroundings...), firstBroken("application", rule{!variable.MatchString(name), "env", nearest.Quote(name) + " cannot name a variable"}))
	}
	return a, cmp.Or(err, firstBroken("application",
		rule{a.Image == "" && (len(a.Command) == 0 || a.Command[0] == ""), "command", "there is nothing to run: give command or image"},
		rule{both, "id-header", "an output has its id in one place: leave this or id-path out"},
		rule{a.IDHeader == "" && !jsonPath.MatchString(a.IDPath), "id-path", "this is not a path: write names and indexes, such as $.orders[0].id"},
		rule{a.IDHeader == "" && !strings.Contains(a.Record, "{{id}}"), "record", "it has no {{id}}, so no output could name its input: add it, or use id-header"},
		rule{!json.Valid(a.Render(1, []byte("k"), 1, 1)), "record", `it is not JSON once it is filled in: put {{key}} in quotes, as in {"account": "{{key}}"}`},
	))
}

func onlyKnown(key, text string, names ...string) error {
	for _, match := range placeholder.FindAllStringSubmatch(text, -1) {
		if !slices.Contains(names, match[1]) {
			return fmt.Errorf("application.%s: %s is not filled in here; %s", key, match[0], nearest.Hint(match[1], names))
		}
	}
	return nil
}

// Fill replaces each {{name}} once, so that a value is never taken for a placeholder.
func Fill(text string, values map[string]string) string {
	return placeholder.ReplaceAllStringFunc(text, func(found string) string { return values[strings.Trim(found, "{}")] })
}

// Render returns the value of an input record.
func (a Application) Render(id uint64, key []byte, seq uint32, amount int8) []byte {
	quoted, _ := json.Marshal(string(key)) // a string cannot fail
	return []byte(Fill(a.Record, map[string]string{
		"id": strconv.FormatUint(id, 10), "key": string(quoted[1 : len(quoted)-1]), "seq": fmt.Sprint(seq), "amount": fmt.Sprint(amount),
	}))
}

// Header names the header in which inputs carry their id.
func (a Application) Header() string { return cmp.Or(a.IDHeader, "ordeal-id") }

// ApplicationGroup is the group id that the application is given in a run whose main topic is run.
func ApplicationGroup(run string) string { return run + "-application" }

// ApplicationTopic is the topic that it writes.
func ApplicationTopic(run string) string { return run + ".output" }

// RunPlaceholders are the names that are filled in, in the application's command and environment.
func RunPlaceholders() []string { return []string{"bootstrap", "input", "output", "group", "instance"} }
