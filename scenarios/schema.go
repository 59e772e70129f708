package scenarios

import (
	_ "embed"
	"fmt"

	"go.yaml.in/yaml/v3"

	"github.com/ordeal-harness/ordeal/scenarios/internal/describe"
	"github.com/ordeal-harness/ordeal/scenarios/internal/shape"
)

//go:embed keys.yaml
var keysYAML string

// Schema returns a JSON Schema (draft 7) of the scenario file, for editors. It describes the clean
// form of each key. The loader also takes other spellings, and checks how keys fit together.
func Schema() []byte {
	t := describedShape()
	return describe.Schema("Ordeal scenario", t, fixable(t))
}

// describedShape is the file's shape with a description on each key. A key that lacks one still loads.
func describedShape() *shape.Type {
	t := newFileShape()
	t.Describe("", keyDescriptions())
	return t
}

func keyDescriptions() map[string]string {
	var texts map[string]string
	if err := yaml.Unmarshal([]byte(keysYAML), &texts); err != nil {
		panic(fmt.Sprintf("scenarios/keys.yaml: %v", err))
	}
	return texts
}
