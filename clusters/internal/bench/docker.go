package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/network"
	"github.com/docker/go-connections/nat"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/clusters/internal/image"
	"github.com/ordeal-harness/ordeal/clusters/internal/jvm"
	"github.com/ordeal-harness/ordeal/internal/util/dockerapi"
)

// plainInDocker is a plain start from the image that Ordeal's own start uses, on a bridge as that is.
func plainInDocker(ctx context.Context, dir string) (_ time.Duration, err error) {
	e, err := dockerapi.Connect(ctx)
	if err != nil {
		return 0, err
	}
	defer e.Close()
	kafka, err := image.Resolve(ctx, e, "", clusters.DefaultKafka, func(string) {})
	if err != nil {
		return 0, err
	}
	run, labels := dockerapi.NewRun()
	defer func() { err = errors.Join(err, e.RemoveRun(ctx, run)) }()
	bridge := "ordeal-" + run
	subnet, err := createBridge(ctx, e, bridge, labels)
	if err != nil {
		return 0, err
	}
	name := func(node int) string { return fmt.Sprint(bridge, "-", node) }
	addressOf := func(node int) string {
		address := subnet.Addr().As4()
		address[3] += byte(10 + node)
		return netip.AddrFrom4(address).String()
	}
	return plainStart(ctx, dir, platform{
		listeners: func(node int, addresses []string) string {
			voters := "controller.quorum.voters=0@" + addressOf(0) + ":9093\n"
			if node == 0 {
				return voters + "listeners=CONTROLLER://" + addressOf(0) + ":9093\n"
			}
			return voters + "listeners=CLIENT://:9092,PLAINTEXT://:9093\n" +
				fmt.Sprintf("advertised.listeners=CLIENT://%s,PLAINTEXT://%s:9093\n",
					addresses[node], addressOf(node)) +
				"listener.security.protocol.map=CLIENT:PLAINTEXT,PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT\n"
		},
		java: func(ctx context.Context, node int, address, dir string, args ...string) error {
			config := &container.Config{
				Image: kafka.ID, Entrypoint: []string{"java", "-cp", jvm.ClassPath}, Cmd: args, Labels: labels,
				Hostname: name(node), User: fmt.Sprint(os.Getuid()),
			}
			host := &container.HostConfig{Binds: []string{dir + ":" + dir}, DNS: []string{"127.0.0.1"}}
			called := name(node)
			var joins network.NetworkingConfig
			if args[0] == "kafka.Kafka" {
				ip, port, _ := net.SplitHostPort(address)
				config.ExposedPorts = nat.PortSet{"9092/tcp": {}}
				host.PortBindings = nat.PortMap{"9092/tcp": {{HostIP: ip, HostPort: port}}}
				host.NetworkMode = container.NetworkMode(bridge)
				joins.EndpointsConfig = map[string]*network.EndpointSettings{
					bridge: {IPAMConfig: &network.EndpointIPAMConfig{IPv4Address: addressOf(node)}},
				}
			} else {
				called += "-format"
				host.NetworkMode = "none"
				host.ExtraHosts = []string{name(node) + ":127.0.0.1"}
			}
			creating, cancel := dockerapi.Finishing(ctx)
			defer cancel()
			created, err := e.ContainerCreate(creating, config, host, &joins, nil, called)
			if err != nil {
				return err
			}
			return e.Complete(ctx, created.ID)
		},
	})
}

// createBridge makes a network on which addresses can be chosen. Docker allows that only in a subnet
// that was asked for, so a first network finds a free one.
func createBridge(
	ctx context.Context, e *dockerapi.Engine, name string, labels map[string]string,
) (netip.Prefix, error) {
	options := network.CreateOptions{
		Labels: labels, Options: map[string]string{"com.docker.network.bridge.enable_ip_masquerade": "false"},
	}
	if _, err := e.NetworkCreate(ctx, name, options); err != nil {
		return netip.Prefix{}, err
	}
	first, err := e.NetworkInspect(ctx, name, network.InspectOptions{})
	err = errors.Join(err, e.NetworkRemove(ctx, name))
	if err != nil || len(first.IPAM.Config) == 0 {
		return netip.Prefix{}, errors.Join(errors.New("find a free subnet"), err)
	}
	options.IPAM = &network.IPAM{Config: []network.IPAMConfig{{Subnet: first.IPAM.Config[0].Subnet}}}
	if _, err := e.NetworkCreate(ctx, name, options); err != nil {
		return netip.Prefix{}, err
	}
	return netip.ParsePrefix(first.IPAM.Config[0].Subnet)
}
