package spec

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/creasty/defaults"

	"github.com/ordeal-harness/ordeal/internal/util/keyerr"
	"github.com/ordeal-harness/ordeal/internal/util/spelling"
)

// Application is one stage of the `application` section: a program of the user's own, which reads a topic and has
// effects, or is driven and writes one.
type Application struct {
	Name string `yaml:"name"`
	// Command is run with no shell. With Image, it holds the arguments of the entry point.
	Command []string          `yaml:"command"`
	Image   string            `yaml:"image"`
	Env     map[string]string `yaml:"env"`
	Count   int               `yaml:"count" default:"2" min:"1" max:"64"`
	// Restart starts an instance again when it exits by itself. Otherwise that ends the run.
	Restart bool `yaml:"restart"`
	// Input, Output and Group are fixed names. ResolveStages fills in the others.
	Input  string `yaml:"input"`
	Output string `yaml:"output"`
	Group  string `yaml:"group"`
	// GroupConfig holds the settings of a share group, which are the group's and not its members'.
	GroupType    string            `yaml:"group-type" enum:"consumer,share"`
	GroupConfig  map[string]string `yaml:"group-config"`
	StartTimeout time.Duration     `yaml:"start-timeout" default:"1m" min:"1s" max:"30m"`
	Before       []string          `yaml:"before"`
	After        []string          `yaml:"after"`
	Drive        *Drive            `yaml:"drive"`
	// Record is the template of an input record's JSON.
	Record string `yaml:"record"`
	// IDPath or IDHeader says where an effect carries the id of its input.
	IDPath   string `yaml:"id-path"`
	IDHeader string `yaml:"id-header"`
	// QuietPeriod is how long a program that has shown that it is done must have no effect.
	QuietPeriod time.Duration `yaml:"patience" default:"10s" min:"1s" max:"50s"`
	// Effects says where the effects land. Package effects validates it, since it has the list of sources.
	Effects []Effect `yaml:"effects"`
	// Codec is a command that encodes the inputs, and decodes the records of its effects.
	Codec []string `yaml:"codec"`
}

// Drive says how records reach a program that produces.
type Drive struct {
	// HTTP is the URL to which each is POSTed.
	HTTP string `yaml:"http" required:"true"`
}

const defaultRecord = `{"id": "{{id}}", "key": "{{key}}", "seq": {{seq}}, "amount": {{amount}}}`

var (
	jsonPath     = regexp.MustCompile(`^\$(\.[^.\[\]]+|\[\d{1,6}\])*$`)
	variableName = regexp.MustCompile(`^[^=\x00]+$`)
	httpURL      = regexp.MustCompile(`^https?://[^/?#\s]+\S*$`)
)

// resolve returns the stage with its defaults, and its first mistake that no other stage has a part in.
func (a Application) resolve(path string) (Application, error) {
	err := defaults.Set(&a)
	idInBothPlaces := a.IDPath != "" && a.IDHeader != ""
	a.Record = cmp.Or(a.Record, defaultRecord)
	if a.IDHeader == "" && !strings.HasPrefix(a.IDPath, "$") {
		a.IDPath = "$." + cmp.Or(a.IDPath, "id")
	}
	return a, cmp.Or(err, keyerr.Under(path, a.checkNames()), firstBroken(path,
		rule{a.Image == "" && (len(a.Command) == 0 || a.Command[0] == ""), "command",
			"there is nothing to run: give command or image"},
		rule{len(a.Before) > 0 && a.Before[0] == "", "before", "its first word must name a program"},
		rule{len(a.After) > 0 && a.After[0] == "", "after", "its first word must name a program"},
		rule{a.Drive != nil && !httpURL.MatchString(a.Drive.HTTP), "drive.http",
			`this is not a URL: write one such as "http://127.0.0.1:{{port}}/orders"`},
		rule{len(a.GroupConfig) > 0 && !a.Shares(), "group-config",
			"only a share group is given settings: set group-type to share, or leave this out"},
		rule{idInBothPlaces, "id-header",
			"an output has its id in one place: leave this or id-path out"},
		rule{a.IDHeader == "" && !jsonPath.MatchString(a.IDPath), "id-path",
			"this is not a path: write names and indexes, such as $.orders[0].id"},
	))
}

// needsIDs is false for a stage that is judged by its states alone.
func (a Application) needsIDs() bool {
	namesInput := func(e Effect) bool { return e.State == "" }
	return a.Drive != nil || len(a.Effects) == 0 || slices.ContainsFunc(a.Effects, namesInput)
}

func (a Application) checkRecord(path string, needsID bool) error {
	return firstBroken(path,
		rule{needsID && a.IDHeader == "" && !strings.Contains(a.Record, "{{id}}"), "record",
			"it has no {{id}}, so no output could name its input: add it, or use id-header"},
		rule{!json.Valid(a.Render(1, []byte("k"), 1, 1)), "record",
			`it is not JSON once it is filled in: put {{key}} in quotes, as in {"account": "{{key}}"}`},
	)
}

// checkNames refuses an unknown placeholder, and a name that no environment variable can have.
func (a Application) checkNames() error {
	err := cmp.Or(
		checkPlaceholders("record", a.Record, []string{"id", "key", "seq", "amount"}),
		checkPlaceholders("command", strings.Join(a.Command, " "), InstancePlaceholders()),
		checkPlaceholders("before", strings.Join(a.Before, " "), runPlaceholders()),
		checkPlaceholders("after", strings.Join(a.After, " "), runPlaceholders()),
	)
	if a.Drive != nil {
		known := append(runPlaceholders(), "instance", "port")
		err = cmp.Or(err, checkPlaceholders("drive.http", a.Drive.HTTP, known))
	}
	for name, value := range a.Env {
		err = cmp.Or(err, checkPlaceholders("env", value, InstancePlaceholders()))
		if err == nil && !variableName.MatchString(name) {
			err = keyerr.Errorf("env", "%s cannot name a variable", spelling.Quote(name))
		}
	}
	return err
}

// KeyThatUses returns "command" or "env" if that has a placeholder, and otherwise "".
func (a Application) KeyThatUses(name string) string {
	uses := func(text string) bool { return strings.Contains(text, "{{"+name+"}}") }
	switch {
	case slices.ContainsFunc(a.Command, uses):
		return "command"
	case slices.ContainsFunc(slices.Collect(maps.Values(a.Env)), uses):
		return "env"
	}
	return ""
}

// Render returns the value of an input record.
func (a Application) Render(id uint64, key []byte, seq uint32, amount int8) []byte {
	quoted, _ := json.Marshal(string(key)) // a string cannot fail
	return []byte(Fill(a.Record, map[string]string{
		"id":     strconv.FormatUint(id, 10),
		"key":    string(quoted[1 : len(quoted)-1]),
		"seq":    fmt.Sprint(seq),
		"amount": fmt.Sprint(amount),
	}))
}

// Header names the header in which inputs carry their id.
func (a Application) Header() string { return cmp.Or(a.IDHeader, "ordeal-id") }
