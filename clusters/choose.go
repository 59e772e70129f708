package clusters

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/ordeal-harness/ordeal/internal/util/spelling"
)

// Auto stands for the first kind of cluster that this machine can run.
const Auto = "auto"

// Choice is what the user asked for with --cluster and the flags that go with it.
type Choice struct {
	// Cluster is Auto or one of Kinds, in any letter case.
	Cluster string
	// Kafka holds versions as the user wrote them, such as "4.0".
	Kafka []string
	Image string
	// Remote reads the connection flags, and is nil if none was given. It is called only for a shared cluster.
	Remote func() (*Remote, error)
	// Kubernetes is called only for that kind of cluster. It is nil in a program that was built without it.
	Kubernetes OpenNamespace
}

// UsageError says that a Choice is wrong, whatever the machine.
type UsageError struct{ Err error }

func (e *UsageError) Error() string { return e.Err.Error() }

func (e *UsageError) Unwrap() error { return e.Err }

func usage(format string, args ...any) error { return &UsageError{fmt.Errorf(format, args...)} }

// Choose returns one host for each version of Kafka that was asked for, and at least one. Its error is a
// [*UsageError], or says why this machine cannot run the cluster. It tells note if Auto had to fall back,
// which it never does from a back end that is there and broken.
func Choose(ctx context.Context, c Choice, note func(string)) ([]Host, error) {
	candidates, err := c.candidates()
	if err != nil {
		return nil, err
	}
	var skipped []string
	var failures []error
	for _, b := range candidates {
		hosts, err := c.hosts(b)
		if err != nil {
			return nil, err
		}
		if p, ok := b.(prober); ok {
			if err := p.probe(ctx); err != nil {
				skipped = append(skipped, p.absence(err))
				failures = append(failures, err)
				if p.absence(err) == "" || ctx.Err() != nil {
					break
				}
				continue
			}
		}
		if b.info().guest {
			return c.inNamespace(ctx, hosts)
		}
		if len(skipped) > 0 {
			note(fallbackNote(skipped, b))
		}
		return hosts, nil
	}
	return nil, errors.Join(failures...)
}

var errNoKubernetes = usage("this program was built without Kubernetes: use the command ordeal, or set " +
	"Options.Kubernetes to the Open of a Target of package clusters/kubernetes")

func (c Choice) inNamespace(ctx context.Context, hosts []Host) ([]Host, error) {
	if c.Kubernetes == nil {
		return nil, errNoKubernetes
	}
	namespace, err := c.Kubernetes(ctx)
	if err != nil {
		return nil, err
	}
	for i := range hosts {
		hosts[i].Namespace = namespace
	}
	return hosts, nil
}

func fallbackNote(skipped []string, chosen backend) string {
	text := fmt.Sprintf("%s, so this runs on %s", strings.Join(skipped, " and "), chosen.info().title)
	if !offers(chosen, Replication) {
		text += ", which tests clients and not brokers"
	}
	return text
}

func (c Choice) namesKafka() bool { return len(c.Kafka) > 0 || c.Image != "" }

// candidates returns the back ends to try, in order.
func (c Choice) candidates() ([]backend, error) {
	kind := strings.ToLower(c.Cluster)
	if kind == Auto {
		return slices.DeleteFunc(backends(), func(b backend) bool {
			return !b.info().auto || c.namesKafka() && !is[versionHost](b)
		}), nil
	}
	if b := (Host{Kind: kind}).backend(); b != nil {
		return []backend{b}, nil
	}
	return nil, unknownKind(kind)
}

func unknownKind(kind string) error {
	started := kindsThat(func(b backend) bool { return !b.info().shared })
	return usage("--cluster %s is not known; use %s, %s, or %s with --bootstrap",
		spelling.Quote(kind), Auto, started, kindsThat(isShared))
}

func isShared(b backend) bool { return b.info().shared }

// kindsThat lists the names of some back ends, for a message.
func kindsThat(fit func(backend) bool) string {
	var kinds []string
	for _, b := range backends() {
		if fit(b) {
			kinds = append(kinds, b.info().kind)
		}
	}
	return english.WordSeries(kinds, "or")
}

// hosts checks the rest of the choice against one back end.
func (c Choice) hosts(b backend) ([]Host, error) {
	info := b.info()
	switch {
	case info.shared:
		return c.sharedHost(info)
	case c.Remote != nil:
		return nil, usage("--bootstrap, --client-properties and the flags of TLS and SASL need --cluster %s",
			kindsThat(isShared))
	case c.namesKafka() && !is[versionHost](b):
		return nil, usage("%s is not Kafka, so --kafka and --image mean nothing to it; use --cluster %s",
			info.title, kindsThat(is[versionHost]))
	case len(c.Kafka) == 0:
		return []Host{{Kind: info.kind, Image: c.Image}}, nil
	}
	var hosts []Host
	for _, asked := range c.Kafka {
		version, err := Version(asked)
		if err != nil && c.Image == "" { // an image may hold any version
			return nil, &UsageError{err}
		}
		host := Host{Kind: info.kind, Kafka: cmp.Or(version, asked), Image: c.Image}
		if !slices.Contains(hosts, host) {
			hosts = append(hosts, host)
		}
	}
	if c.Image != "" && len(hosts) > 1 {
		return nil, usage("--image holds one version of Kafka, and --kafka names %d; leave one of them out", len(hosts))
	}
	return hosts, nil
}

func (c Choice) sharedHost(info backendInfo) ([]Host, error) {
	if c.namesKafka() {
		return nil, usage("%s runs the Kafka that it has, so --kafka and --image mean nothing to it", info.title)
	}
	if c.Remote == nil {
		return nil, usage("%s needs --bootstrap HOST:PORT", info.title)
	}
	remote, err := c.Remote()
	if err != nil {
		return nil, &UsageError{err}
	}
	return []Host{{Kind: info.kind, Remote: remote}}, nil
}
