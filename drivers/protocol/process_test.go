package protocol

import (
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/internal/util/child"
)

func TestAFailureQuotesTheDriversLastError(t *testing.T) {
	p, err := Start(t.Context(), []string{"sh", "-c", "echo error no codec for lz4"}, &child.Log{})
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	for err == nil {
		_, err = p.Receive(Error)
	}
	if failure := p.Abort(err); !strings.Contains(failure.Error(), "no codec for lz4") {
		t.Error(failure)
	}
}
