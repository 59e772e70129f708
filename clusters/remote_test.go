package clusters

import (
	"crypto/tls"
	"errors"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/sasl/plain"
)

func TestCredentialsAreRefusedWhereThePortsCannotBeClosed(t *testing.T) {
	for name, test := range map[string]struct {
		Remote
		refused bool
	}{
		"plain text": {Remote{}, false},
		"TLS":        {Remote{TLS: &tls.Config{}}, false},
		"mutual TLS": {Remote{TLS: &tls.Config{Certificates: make([]tls.Certificate, 1)}}, true},
		"SASL":       {Remote{SASL: plain.Auth{}.AsMechanism()}, true},
	} {
		if why := test.unsafe(errors.New("no socket table")); strings.Contains(why, "no socket table") != test.refused {
			t.Errorf("%s: %q", name, why)
		}
		if why := test.unsafe(nil); why != "" {
			t.Errorf("%s, where they can be: %q", name, why)
		}
	}
}
