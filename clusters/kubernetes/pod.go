package kubernetes

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent"
	"github.com/ordeal-harness/ordeal/clusters/internal/agent/protocol"
	"github.com/ordeal-harness/ordeal/internal/util/kubeapi"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

// fateTimeout is how long Kubernetes gets to say why a pod is out of reach.
const fateTimeout = 3 * time.Second

// group is a Job whose pods get the agent.
type group struct {
	*kubeapi.Job
	client   *kubeapi.Client
	programs *programs
	// containers are those of its template. A webhook may add others to a pod.
	containers []corev1.Container
}

func (ns *Namespace) startGroup(ctx context.Context, config kubeapi.JobConfig, p *programs) (*group, error) {
	config.Files = map[string][]byte{"Receiver.class": receiverClass}
	config.Patience = ns.target.PendingTimeout
	job, err := ns.client.StartJob(ctx, config)
	if err != nil {
		return nil, err
	}
	return &group{Job: job, client: ns.client, programs: p, containers: config.Pod.Spec.Containers}, nil
}

// pod is one of a group's. The zero value, with its group and name, is ready to connect.
type pod struct {
	group *group
	name  string
	// architecture is set once the pod has its programs.
	architecture string
	// found is the pod as it was when its containers had started.
	found      *corev1.Pod
	containers []*container
}

// container is one of a pod's, with the agent running in it.
type container struct {
	*agent.Client
	image, imageID string
	stream         *stream
}

// connect waits for the pod, sends it its programs, and runs the agent in each container. After an error it may be
// called again, and goes on where it was. disconnect must follow.
func (p *pod) connect(ctx context.Context) error {
	g := p.group
	if p.architecture == "" {
		_, _, err := g.AwaitStarted(ctx, p.name, receiverContainer)
		if err != nil {
			return err
		}
		if p.architecture, err = g.programs.send(ctx, g.client.Stream, p.name); err != nil {
			return err
		}
	}
	for _, spec := range g.containers[len(p.containers):] {
		found, status, err := g.AwaitStarted(ctx, p.name, spec.Name)
		if err != nil {
			return err
		}
		p.found = found
		c := &container{image: spec.Image, imageID: status.ImageID}
		c.stream = openStream(context.WithoutCancel(ctx), g.client.Stream, kubeapi.Streams{
			Pod: p.name, Container: spec.Name,
			Command: []string{protocol.Root + "/" + agentFile, protocol.Held, spec.Name},
		})
		stop := context.AfterFunc(ctx, func() { _ = c.stream.Close() })
		c.Client, err = agent.NewClient("the pod "+p.name, c.stream, func(uint16) bool { return false })
		stop()
		if err != nil {
			_ = c.stream.Close()
			return p.explain(ctx, c)
		}
		p.containers = append(p.containers, c)
	}
	return nil
}

func (p *pod) disconnect() {
	for _, c := range p.containers {
		_ = c.Close()
	}
}

// explain says why a container is out of reach, in Kubernetes's words if it has any. It ends the tunnel.
func (p *pod) explain(ctx context.Context, c *container) error {
	var fate string
	wait.Until(ctx, fateTimeout, func() bool {
		fate = p.group.Fate(ctx, p.name)
		return fate != ""
	})
	_ = c.stream.Close()
	if fate != "" {
		return fmt.Errorf("the pod %s %s", p.name, fate)
	}
	return fmt.Errorf("the connection to the pod %s is lost: %s", p.name, c.stream.lastWords())
}
