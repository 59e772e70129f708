package spec

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/creasty/defaults"

	"github.com/ordeal-harness/ordeal/internal/util/keyerr"
	"github.com/ordeal-harness/ordeal/internal/util/spelling"
)

// Application is the `application` section: the user's own program, which reads the producers' topic and has one
// effect for each record.
type Application struct {
	// Command is run with no shell. With Image, it holds the arguments of the entry point.
	Command []string          `yaml:"command"`
	Image   string            `yaml:"image"`
	Env     map[string]string `yaml:"env"`
	Count   int               `yaml:"count" default:"2" min:"1" max:"64"`
	// Restart starts an instance again when it exits by itself. Otherwise that ends the run.
	Restart bool `yaml:"restart"`
	// Record is the template of an input record's JSON.
	Record string `yaml:"record"`
	// IDPath or IDHeader says where an effect carries the id of its input.
	IDPath   string `yaml:"id-path"`
	IDHeader string `yaml:"id-header"`
	// QuietPeriod is how long the program must have no effect at the end, before no more are expected.
	QuietPeriod time.Duration `yaml:"patience" default:"10s" min:"1s" max:"50s"`
	// Effects says where the effects land. Package effects validates it, since it has the list of sources.
	Effects []Effect `yaml:"effects"`
	// Codec is a command that encodes the inputs, and decodes the records of its effects.
	Codec []string `yaml:"codec"`
}

const defaultRecord = `{"id": "{{id}}", "key": "{{key}}", "seq": {{seq}}, "amount": {{amount}}}`

var (
	placeholder  = regexp.MustCompile(`\{\{([a-zA-Z_-]+)\}\}`)
	jsonPath     = regexp.MustCompile(`^\$(\.[^.\[\]]+|\[\d{1,6}\])*$`)
	variableName = regexp.MustCompile(`^[^=\x00]+$`)
)

// RunPlaceholders are the names that are filled in, in the application's command and environment.
func RunPlaceholders() []string { return []string{"bootstrap", "input", "output", "group", "instance"} }

// Resolve returns the section with its defaults, and its first mistake.
func (a Application) Resolve() (Application, error) {
	err := defaults.Set(&a)
	idInBothPlaces := a.IDPath != "" && a.IDHeader != ""
	a.Record = cmp.Or(a.Record, defaultRecord)
	if a.IDHeader == "" && !strings.HasPrefix(a.IDPath, "$") {
		a.IDPath = "$." + cmp.Or(a.IDPath, "id")
	}
	return a, cmp.Or(err, a.checkNames(), firstBroken("application",
		rule{a.Image == "" && (len(a.Command) == 0 || a.Command[0] == ""), "command",
			"there is nothing to run: give command or image"},
		rule{idInBothPlaces, "id-header",
			"an output has its id in one place: leave this or id-path out"},
		rule{a.IDHeader == "" && !jsonPath.MatchString(a.IDPath), "id-path",
			"this is not a path: write names and indexes, such as $.orders[0].id"},
		rule{a.IDHeader == "" && !strings.Contains(a.Record, "{{id}}"), "record",
			"it has no {{id}}, so no output could name its input: add it, or use id-header"},
		rule{!json.Valid(a.Render(1, []byte("k"), 1, 1)), "record",
			`it is not JSON once it is filled in: put {{key}} in quotes, as in {"account": "{{key}}"}`},
	))
}

// checkNames refuses an unknown placeholder, and a name that no environment variable can have.
func (a Application) checkNames() error {
	err := cmp.Or(
		checkPlaceholders("record", a.Record, []string{"id", "key", "seq", "amount"}),
		checkPlaceholders("command", strings.Join(a.Command, " "), RunPlaceholders()),
	)
	for name, value := range a.Env {
		err = cmp.Or(err, checkPlaceholders("env", value, RunPlaceholders()))
		if err == nil && !variableName.MatchString(name) {
			err = keyerr.Errorf("application.env", "%s cannot name a variable", spelling.Quote(name))
		}
	}
	return err
}

func checkPlaceholders(key, text string, known []string) error {
	for _, match := range placeholder.FindAllStringSubmatch(text, -1) {
		if name := match[1]; !slices.Contains(known, name) {
			hint := spelling.Hint(name, known)
			return keyerr.Errorf("application."+key, "%s is not filled in here; %s", match[0], hint)
		}
	}
	return nil
}

// Fill replaces each {{name}} once, so that a value is never taken for a placeholder.
func Fill(text string, values map[string]string) string {
	valueOf := func(found string) string { return values[strings.Trim(found, "{}")] }
	return placeholder.ReplaceAllStringFunc(text, valueOf)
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

// ApplicationGroup is the group id that the application is given in a run whose main topic is run.
func ApplicationGroup(run string) string { return run + "-application" }

// ApplicationTopic is the topic that it writes.
func ApplicationTopic(run string) string { return run + ".output" }
