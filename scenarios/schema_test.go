package scenarios

import (
	"testing"

	"github.com/ordeal-harness/ordeal/scenarios/internal/shape"
)

func TestEveryKeyIsDescribed(t *testing.T) {
	unused := keyDescriptions()
	describedShape().Walk("", func(section string, f shape.Field) {
		path := shape.Join(section, f.Key)
		if f.Doc == "" {
			t.Errorf("%s has no description; add one to keys.yaml, or for a fault to its Keys", path)
		}
		delete(unused, path)
	})
	for path := range unused {
		t.Errorf("keys.yaml describes %s, which is not a key", path)
	}
}
