package kubernetes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/clusters/internal/nodes"
	"github.com/ordeal-harness/ordeal/internal/util/kubeapi"
)

// The defaults of a Target.
const (
	DefaultRepository     = "apache/kafka"
	DefaultPendingTimeout = 45 * time.Second
)

// Target says where pods are to run. Its zero value is the current context's namespace, or that of this pod.
type Target struct {
	Context, Namespace string
	// Repository holds an image of each version of Kafka, with that version as its tag.
	Repository string
	// PendingTimeout is how long a pod may wait for a node, or for the quota.
	PendingTimeout time.Duration
}

// Namespace is one in which the user has the rights that Ordeal needs.
type Namespace struct {
	client *kubeapi.Client
	target Target
	// noNetAdmin is the server's reason to refuse NET_ADMIN, or "".
	noNetAdmin string
	// agents are what the pods of nodes are sent.
	agents programs
}

// Open reads the kubeconfig, and checks the rights and the namespace's policy. It makes nothing. Its error is a
// [*clusters.UsageError] unless the server could not be asked.
func (t Target) Open(ctx context.Context) (clusters.Namespace, error) {
	ns, err := t.connect()
	if err == nil {
		err = ns.checkRights(ctx)
	}
	if err == nil {
		err = ns.checkPolicy(ctx)
	}
	if err != nil {
		return nil, err
	}
	return ns, nil
}

func (t Target) connect() (*Namespace, error) {
	client, err := kubeapi.Connect(t.Context, t.Namespace)
	if err != nil {
		return nil, &clusters.UsageError{Err: err}
	}
	t.Repository = cmp.Or(t.Repository, DefaultRepository)
	t.PendingTimeout = cmp.Or(t.PendingTimeout, DefaultPendingTimeout)
	return &Namespace{client: client, target: t}, nil
}

func usage(format string, args ...any) error {
	return &clusters.UsageError{Err: fmt.Errorf(format, args...)}
}

func (ns *Namespace) checkRights(ctx context.Context) error {
	missing, err := ns.client.MissingRights(ctx)
	if len(missing) > 0 {
		return usage("in %s, you lack the right to %s; `ordeal role --namespace %s` prints the Role that Ordeal needs",
			ns, strings.Join(missing, ", "), ns.Name())
	}
	return err
}

func (ns *Namespace) checkPolicy(ctx context.Context) (err error) {
	try := func(netAdmin bool) (string, error) {
		images := []string{ns.Image(clusters.DefaultKafka)}
		return ns.client.Refusal(ctx, nodePod(kubeapi.NewName("kafka"), nodes.Config{}, images, netAdmin))
	}
	if ns.noNetAdmin, err = try(true); err != nil || ns.noNetAdmin == "" {
		return err
	}
	refusal, err := try(false)
	if refusal != "" {
		return usage("%s: %s. It admits no pod of Ordeal's, even without NET_ADMIN", ns, refusal)
	}
	return err
}

func (ns *Namespace) String() string { return ns.client.String() }

// Name is the namespace's own.
func (ns *Namespace) Name() string { return ns.client.Namespace }

// Image returns the name of the image of a version of Kafka.
func (ns *Namespace) Image(version string) string { return ns.target.Repository + ":" + version }

// AllowsNetAdmin says whether pods may set the rules that cut links.
func (ns *Namespace) AllowsNetAdmin() bool { return ns.noNetAdmin == "" }

// Intent says what Ordeal would do here, for the user to agree to.
func (ns *Namespace) Intent() string {
	text := fmt.Sprintf("In %s, Ordeal would make these, delete them afterwards, and touch nothing else:\n"+
		"  for each cluster, a Job with a pod for each Kafka node, which requests %s CPU and %s of memory",
		ns, nodeCPU, nodeMemory)
	if ns.AllowsNetAdmin() {
		return text + ", and runs as root with NET_ADMIN alone"
	}
	return text + "\n" + ns.faultsLeft()
}

func (ns *Namespace) faultsLeft() string {
	return "The namespace forbids NET_ADMIN, so no fault can cut or slow a link between nodes. Left are the faults " +
		"on processes, disks, clocks, topics, clients, and the connections between clients and brokers. " +
		"The server said: " + ns.noNetAdmin
}

// unusable marks the error of a pod that does not start as one that any other would meet too.
func unusable(err error) error {
	if isStuck(err) {
		return &clusters.UnusableError{Err: err}
	}
	return err
}

func isStuck(err error) bool {
	_, stuck := errors.AsType[*kubeapi.StuckError](err)
	return stuck
}
