package keyerr

import (
	"errors"
	"fmt"
	"testing"
)

func TestUnderBuildsThePath(t *testing.T) {
	for _, c := range []struct {
		err       error
		key, text string
	}{
		{Under("faults", Under("2", Errorf("at", "too %s", "late"))), "faults.2.at", "faults.2.at: too late"},
		{Under("claim", errors.New("order: not a key")), "claim", "claim: order: not a key"},
		{Under("", Errorf("name", "too long")), "name", "name: too long"},
		{Under("topic", fmt.Errorf("wrapped: %w", Errorf("a", "b"))), "topic", "topic: wrapped: a: b"},
	} {
		if key, _ := Split(c.err); key != c.key || c.err.Error() != c.text {
			t.Errorf("got %q with the key %q, want %q with %q", c.err, key, c.text, c.key)
		}
	}
	if err := Under("faults", nil); err != nil {
		t.Errorf("no error became %v", err)
	}
}
