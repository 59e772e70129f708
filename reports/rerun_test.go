package reports

import (
	"testing"

	"github.com/ordeal-harness/ordeal/checker"
)

func TestTheCommandToRunAgainIsOneCommand(t *testing.T) {
	if got, want := rerun(&checker.Result{Rerun: []string{"--image", "a'; rm -rf $HOME"}}), `ordeal run ./scenario.yaml --image 'a'"'"'; rm -rf $HOME'`; got != want {
		t.Errorf("got %s", got)
	}
}
