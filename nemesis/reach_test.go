package nemesis

import (
	"testing"

	"github.com/ordeal-harness/ordeal/clusters"
)

func TestAFaultThatStaysInItsRunNeedsNoNode(t *testing.T) {
	for _, action := range actions() {
		k := action.kind()
		for _, needed := range k.needs {
			if k.reach == ownRun && needed != clusters.Topology && needed != clusters.Replication {
				t.Errorf("%s needs %s, which other runs would notice", k.name, needed)
			}
		}
	}
}
