package effects

import (
	"fmt"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// idOf returns the id that is found and the error, as "7 <nil>".
func idOf(a spec.Application, e Effect) string {
	a.Command = []string{"program"}
	stages, err := spec.ResolveStages([]spec.Application{a}, "in")
	a = stages[0]
	var id uint64
	if err == nil {
		id, err = newIDFinder(a, a.Record, nil).find(e)
	}
	return fmt.Sprint(id, " ", err)
}

func TestAnIDIsFoundAtItsPath(t *testing.T) {
	for _, c := range []struct{ record, path, output, want string }{
		{"", "", `{"id": "7"}`, "7 <nil>"},
		{"", "a[1].b", `{"a": [0, {"b": 9007199254740993}]}`, "9007199254740993 <nil>"},
		{"", "$.a.1", `{"a": [0, 7]}`, "7 <nil>"},
		{"", "$.a[1]", `{"a": {"1": 7}}`, "7 <nil>"},
		{"", "$.order-id.*.@ x", `{"order-id": {"b": 1, "*": {"@ x": 7}}}`, "7 <nil>"},
		{"", "$", `7`, "7 <nil>"},
		{`{"n": {{id}}}`, "$.n", `{"n": 7.0}`, "7 <nil>"},
		{`{"id": "v2-{{id}}-x"}`, "", `{"id": "v2-7-x"}`, "7 <nil>"},
		{"", "", `{"id": null}`, `"id" is missing`},
		{"", "$.a.-1", `{"a": [7]}`, `"a.-1" is missing`},
		{"", "", `id=7`, "it is not JSON"},
		{"", "", `{"id": "seven"}`, "is not an id"},
		{`{"id": 1}`, "", "", "it has no {{id}}"},
		{`{"id": {{id}}, "k": {{key}}}`, "", "", "it is not JSON once"},
		{`{"id": {{idd}}}`, "", "", `did you mean "id"`},
		{"", "$.a[x]", "", "not a path"},
	} {
		got := idOf(spec.Application{Record: c.record, IDPath: c.path}, Effect{Body: []byte(c.output)})
		if !strings.Contains(got, c.want) {
			t.Errorf("%+v gives %s", c, got)
		}
	}
}

func TestAnIDIsFoundInTheLastHeaderOfItsName(t *testing.T) {
	r := &kgo.Record{Headers: []kgo.RecordHeader{
		{Key: "trace", Value: []byte("6")}, {Key: "trace", Value: []byte("7")}, {Key: "x"},
	}}
	if got := idOf(spec.Application{IDHeader: "trace"}, effectOf(r)); got != "7 <nil>" {
		t.Error(got)
	}
}

func TestAKeyStaysText(t *testing.T) {
	a := spec.Application{IDPath: "$.key", Record: `{"key": "{{key}}"}`}
	const key = `"{{id}}\`
	if got, err := newIDFinder(a, a.Record, nil).atPath(a.Render(7, []byte(key), 1, 1)); got != key {
		t.Error(got, err)
	}
}

func FuzzID(f *testing.F) {
	f.Add(`{"id": "a{{id}}"}`, "$.a[0].id", `{"a": [{"id": "a7"}]}`)
	f.Fuzz(func(t *testing.T, record, path, output string) {
		got := idOf(spec.Application{Record: record, IDPath: path}, Effect{Body: []byte(output)})
		if !strings.HasPrefix(got, "0 ") && !strings.HasSuffix(got, "<nil>") {
			t.Error(got)
		}
	})
}

func TestOnlyStatesNeedNoID(t *testing.T) {
	for want, effects := range map[bool][]spec.Effect{
		true:  {{State: "sum"}},
		false: {{State: "sum"}, {ID: "output.id"}},
	} {
		a := spec.Application{Command: []string{"program"}, Record: "{{amount}}", Effects: effects}
		if _, err := spec.ResolveStages([]spec.Application{a}, "in"); (err == nil) != want {
			t.Errorf("%+v gives %v", effects, err)
		}
	}
}
