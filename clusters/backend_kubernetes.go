package clusters

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/ordeal-harness/ordeal/clusters/internal/image"
	"github.com/ordeal-harness/ordeal/clusters/internal/nodes"
)

// Kubernetes is the kind of cluster that runs real Apache Kafka in pods.
const Kubernetes = "kubernetes"

// Namespace is one of a Kubernetes cluster, in which Ordeal is a guest. Package kubernetes implements it. This package
// does not import that one, so that only a program which asks for Kubernetes compiles client-go.
type Namespace interface {
	// Intent says what Ordeal would do there, for the user to agree to.
	Intent() string
	// AllowsNetAdmin says whether pods may set the rules that cut links.
	AllowsNetAdmin() bool
	// Image returns the name of the image of a version of Kafka.
	Image(version string) string
	// StartPods gives each node a pod that can run any of the images. It also returns the id of the first. Its error
	// is an [*UnusableError] if a pod is not made, scheduled or pulled.
	StartPods(ctx context.Context, config nodes.Config, images []string) (_ nodes.Runtime, imageID string, _ error)
}

// OpenNamespace finds the namespace that the user has named, and checks their rights there.
type OpenNamespace func(context.Context) (Namespace, error)

type kubernetesBackend struct{ realNodes }

func (*kubernetesBackend) info() backendInfo {
	return backendInfo{kind: Kubernetes, title: "real Kafka on Kubernetes", guest: true, reusable: true}
}

func (*kubernetesBackend) forbids(h Host, c Capability) string {
	if c == Network && h.Namespace != nil && !h.Namespace.AllowsNetAdmin() {
		return "needs NET_ADMIN, which this namespace forbids"
	}
	return ""
}

func (k *kubernetesBackend) start(ctx context.Context, c *Cluster) error {
	k.realNodes = realNodes{cluster: c, pausedBy: "the kernel", upgrades: map[string]image.Image{}}
	namespace := c.host.Namespace
	if namespace == nil {
		return errNoKubernetes
	}
	if err := c.openProxies(c.spec.brokerIDs()); err != nil {
		return err
	}
	config := k.config()
	config.Image.Name = cmp.Or(c.host.Image, namespace.Image(c.host.Kafka))
	images := []string{config.Image.Name}
	for _, version := range c.options.Upgrades {
		name := namespace.Image(version)
		k.upgrades[version] = image.Image{Name: name}
		if !slices.Contains(images, name) {
			images = append(images, name)
		}
	}
	runtime, id, err := namespace.StartPods(ctx, config, images)
	if err != nil {
		return k.classify(err)
	}
	config.Image.ID = cmp.Or(id, config.Image.Name)
	if err := k.startNodes(ctx, runtime, config); err != nil {
		return err
	}
	return k.noteImage(ctx, config.Image.Name)
}

// classify lets other scenarios run if this one's pods were more than usual, or had images of their own.
func (k *kubernetesBackend) classify(err error) error {
	c := k.cluster
	_, unusable := errors.AsType[*UnusableError](err)
	if unusable && (k.size() > UsualNodes || c.spec.Kafka != "" || len(c.options.Upgrades) > 0) {
		return errors.New(err.Error())
	}
	return err
}

func (k *kubernetesBackend) close() error { return k.removeNodes() }

// room is for one cluster at a time, since a guest takes no more than it has said. Shards are the way to more.
func (*kubernetesBackend) room(context.Context) (cores, nodes int, err error) {
	return UsualNodes, UsualNodes, nil
}
