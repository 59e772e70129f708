package scenarios

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/scenarios/internal/describe"
	"github.com/ordeal-harness/ordeal/scenarios/internal/shape"
)

var update = flag.Bool("update", false, "write the schema and the key reference")

func TestGeneratedFilesAreCurrent(t *testing.T) {
	const manual = "../docs/scenarios.md"
	const marker = "<!-- `go generate ./scenarios` writes the rest. -->\n"
	page, _ := os.ReadFile(manual)
	head, _, _ := strings.Cut(string(page), marker)
	for path, want := range map[string]string{
		"../docs/scenario.schema.json": string(Schema()),
		manual:                         head + marker + "\n" + describe.Reference(describedShape()),
	} {
		if *update {
			if err := os.WriteFile(path, []byte(want), 0o666); err != nil {
				t.Error(err)
			}
		}
		if got, _ := os.ReadFile(path); string(got) != want {
			t.Errorf("%s is out of date; run `go generate ./scenarios`", path)
		}
	}
}

func TestTheSchemaOffersNoSettingThatIsAlwaysRefused(t *testing.T) {
	schema := string(Schema())
	for setting, want := range map[string]bool{
		"advertised.listeners": false,
		"log.retention.bytes":  true,
		"log.cleanup.policy":   true,
		"num.replica.fetchers": true,
	} {
		if got := strings.Contains(schema, `"`+setting+`"`); got != want {
			t.Errorf("%s is in the schema: %v", setting, got)
		}
	}
}

func TestEveryKeyIsDescribed(t *testing.T) {
	unused := keyDescriptions()
	describedShape().Walk("", func(section string, f shape.Field) {
		path := shape.Join(section, f.Key)
		if f.Doc == "" {
			t.Errorf("%s has no description; add one to keys.yaml, or for a fault to its own file", path)
		}
		delete(unused, path)
	})
	for path := range unused {
		t.Errorf("keys.yaml describes %s, which is not a key", path)
	}
}
