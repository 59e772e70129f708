package clusters

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/internal/util/nearest"
)

// Auto stands for the first kind of cluster that this machine can run.
const Auto = "auto"

// Kinds returns the name of each back end.
func Kinds() []string { return []string{Docker, Embedded, External} }

// Choice is what the user asked for with --cluster and the flags that go with it.
type Choice struct {
	// Cluster is Auto or one of Kinds, in any letter case.
	Cluster string
	// Kafka holds versions as the user wrote them, such as "4.0".
	Kafka []string
	Image string
	// Remote reads the connection flags, and is nil if none was given. It is called only for a shared cluster.
	Remote func() (*Remote, error)
}

// UsageError says that a Choice is wrong, whatever the machine.
type UsageError struct{ Err error }

func (e *UsageError) Error() string { return e.Err.Error() }

func (e *UsageError) Unwrap() error { return e.Err }

func usage(format string, args ...any) error { return &UsageError{fmt.Errorf(format, args...)} }

// Choose returns one host for each version of Kafka that was asked for, and at least one.
func Choose(ctx context.Context, c Choice, note func(string)) ([]Host, error) {
	kind := strings.ToLower(c.Cluster)
	specific := len(c.Kafka) > 0 || c.Image != ""
	switch {
	case kind != External && c.Remote != nil:
		return nil, usage("--bootstrap, --client-properties and the flags of TLS and SASL need --cluster external")
	case kind != External:
	case specific:
		return nil, usage("an external cluster runs the Kafka that it has, so --kafka and --image mean nothing to it")
	case c.Remote == nil:
		return nil, usage("--cluster external needs --bootstrap HOST:PORT")
	default:
		remote, err := c.Remote()
		if err != nil {
			return nil, &UsageError{err}
		}
		return []Host{{Kind: External, Remote: remote}}, nil
	}
	hosts := []Host{{Kind: Docker, Image: c.Image}}
	if len(c.Kafka) > 0 {
		hosts = nil
	}
	for _, asked := range c.Kafka {
		version, err := Version(asked)
		if err != nil && c.Image == "" {
			return nil, &UsageError{err}
		}
		if host := (Host{Kind: Docker, Kafka: cmp.Or(version, asked), Image: c.Image}); !slices.Contains(hosts, host) {
			hosts = append(hosts, host)
		}
	}
	switch {
	case c.Image != "" && len(hosts) > 1:
		return nil, usage("--image holds one version of Kafka, and --kafka names %d; leave one of them out", len(hosts))
	case kind == Embedded && specific:
		return nil, usage("the embedded cluster is not Kafka, so --kafka and --image mean nothing to it; use --cluster docker")
	case kind == Embedded:
		return []Host{{Kind: Embedded}}, nil
	case kind != Docker && kind != Auto:
		return nil, usage("--cluster %s is not known; use auto, docker or embedded, or external with --bootstrap", nearest.Quote(kind))
	}
	err := FindDocker(ctx)
	if err == nil || ctx.Err() != nil || kind == Docker || specific {
		return hosts, err
	}
	note("no Docker daemon answers, so this runs on the embedded cluster, which tests clients and not brokers")
	return []Host{{Kind: Embedded}}, nil
}

// Lacks returns "" if the host has all of these capabilities, and otherwise the end of a sentence that says
// where they are to be had, such as "needs real Kafka in Docker".
func (h Host) Lacks(needed ...Capability) string {
	if h.Has(needed...) {
		return ""
	}
	return "needs real Kafka in Docker"
}
