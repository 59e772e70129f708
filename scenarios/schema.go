package scenarios

import (
	_ "embed"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/ordeal-harness/ordeal/clusters"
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
	settings := t.Field("cluster").Type.Field("config").Type
	settings.Words = slices.DeleteFunc(settings.Words, alwaysRefused)
	for _, fault := range t.Field("faults").Type.Item.Union.Variants {
		if slices.Contains(fault.Keys, "config") {
			changed := fault.Type.Field("config").Type
			changed.Words = slices.DeleteFunc(slices.Clone(settings.Words), func(setting string) bool {
				return clusters.ValidateChange(map[string]string{setting: "1"}, clusters.Topic{}) != nil
			})
		}
	}
	return t
}

// alwaysRefused says whether a broker setting is refused whatever its value. The loader knows such a name, so that it
// can give the reason, but an editor should not offer it. Where only some values are refused, one of these two is not.
func alwaysRefused(setting string) bool {
	return !slices.ContainsFunc([]string{"-1", "delete"}, func(value string) bool {
		spec := clusters.Spec{Brokers: 1, Controllers: 1, Config: map[string]string{setting: value}}
		return spec.Validate() == nil
	})
}

func keyDescriptions() map[string]string {
	var texts map[string]string
	if err := yaml.Unmarshal([]byte(keysYAML), &texts); err != nil {
		panic(fmt.Sprintf("scenarios/keys.yaml: %v", err))
	}
	return texts
}
