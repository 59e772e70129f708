package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/network"
	"github.com/docker/go-connections/nat"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/clusters/internal/engine"
	"github.com/ordeal-harness/ordeal/clusters/internal/image"
)

// plainInDocker is a plain start from the image that Ordeal's own start uses, on a bridge as that is.
func plainInDocker(ctx context.Context, dir string) (_ time.Duration, err error) {
	e, err := engine.Connect(ctx)
	if err != nil {
		return 0, err
	}
	defer e.Close()
	kafka, err := image.Resolve(ctx, e, "", clusters.DefaultKafka, func(string) {})
	if err != nil {
		return 0, err
	}
	run, labels := engine.NewRun()
	defer func() { err = errors.Join(err, e.RemoveRun(ctx, run)) }()
	bridge := "ordeal-" + run
	if _, err := e.NetworkCreate(ctx, bridge, network.CreateOptions{
		Labels: labels, Options: map[string]string{"com.docker.network.bridge.enable_ip_masquerade": "false"},
	}); err != nil {
		return 0, err
	}
	name := func(node int) string { return fmt.Sprint(bridge, "-", node) }
	return plainStart(ctx, dir, ground{
		listeners: func(node int, addresses []string) string {
			voters := "controller.quorum.voters=0@" + name(0) + ":9093\n"
			if node == 0 {
				return voters + "listeners=CONTROLLER://" + name(0) + ":9093\n"
			}
			return voters + fmt.Sprintf("listeners=CLIENT://:9092,PLAINTEXT://:9093\nadvertised.listeners=CLIENT://%s,PLAINTEXT://%s:9093\n", addresses[node], name(node)) +
				"listener.security.protocol.map=CLIENT:PLAINTEXT,PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT\n"
		},
		java: func(ctx context.Context, node int, address, dir string, args ...string) error {
			config := &container.Config{
				Image: kafka.ID, Entrypoint: []string{"java", "-cp", image.Classpath}, Cmd: args, Labels: labels,
				Hostname: name(node), User: fmt.Sprint(os.Getuid()),
			}
			host, called := &container.HostConfig{NetworkMode: "none", Binds: []string{dir + ":" + dir}, DNS: []string{"127.0.0.1"}}, name(node)+"-format"
			if host.ExtraHosts = []string{name(node) + ":127.0.0.1"}; args[0] == "kafka.Kafka" {
				ip, port, _ := net.SplitHostPort(address)
				config.ExposedPorts, host.PortBindings = nat.PortSet{"9092/tcp": {}}, nat.PortMap{"9092/tcp": {{HostIP: ip, HostPort: port}}}
				host.NetworkMode, host.ExtraHosts, called = container.NetworkMode(bridge), nil, name(node)
			}
			id, err := e.Create(ctx, called, config, host)
			if err != nil {
				return err
			}
			return e.Complete(ctx, id)
		},
	})
}
