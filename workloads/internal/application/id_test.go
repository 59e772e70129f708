package application

import (
	"fmt"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

func idOf(a spec.Application, r *kgo.Record) string {
	a.Command = []string{"program"}
	a, err := a.Resolve()
	var id uint64
	if err == nil {
		id, err = idReader(a, nil)(r)
	}
	return fmt.Sprint(id, " ", err)
}

func TestIDs(t *testing.T) {
	for _, c := range []struct{ record, path, output, want string }{
		{"", "", `{"id": "7"}`, "7 <nil>"},
		{"", "a[1].b", `{"a": [0, {"b": 9007199254740993}]}`, "9007199254740993 <nil>"},
		{`{"n": {{id}}}`, "$.n", `{"n": 7.0}`, "7 <nil>"},
		{`{"id": "v2-{{id}}-x"}`, "", `{"id": "v2-7-x"}`, "7 <nil>"},
		{"", "", `{"id": null}`, `"id" is missing`},
		{"", "", `id=7`, "it is not JSON"},
		{"", "", `{"id": "seven"}`, "is not an id"},
		{`{"id": 1}`, "", "", "it has no {{id}}"},
		{`{"id": {{id}}, "k": {{key}}}`, "", "", "it is not JSON once"},
		{`{"id": {{idd}}}`, "", "", `did you mean "id"`},
		{"", "$.a[x]", "", "not a path"},
	} {
		if got := idOf(spec.Application{Record: c.record, IDPath: c.path}, &kgo.Record{Value: []byte(c.output)}); !strings.Contains(got, c.want) {
			t.Errorf("%+v gives %s", c, got)
		}
	}
	if got := idOf(spec.Application{IDHeader: "trace"}, &kgo.Record{Headers: []kgo.RecordHeader{{Key: "trace", Value: []byte("7")}, {Key: "x"}}}); got != "7 <nil>" {
		t.Error(got)
	}
}

func TestAKeyStaysText(t *testing.T) {
	a, _ := spec.Application{}.Resolve()
	const key = `"{{id}}\`
	if got, err := atPath(a.Render(7, []byte(key), 1, 1), []string{"key"}); got != key {
		t.Error(got, err)
	}
}

func FuzzID(f *testing.F) {
	f.Add(`{"id": "a{{id}}"}`, "$.a[0].id", `{"a": [{"id": "a7"}]}`)
	f.Fuzz(func(t *testing.T, record, path, output string) {
		if got := idOf(spec.Application{Record: record, IDPath: path}, &kgo.Record{Value: []byte(output)}); !strings.HasPrefix(got, "0 ") && !strings.HasSuffix(got, "<nil>") {
			t.Error(got)
		}
	})
}
