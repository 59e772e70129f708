package dockerapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"time"

	"github.com/docker/cli/cli/config"
	"github.com/docker/cli/cli/context/docker"
	"github.com/docker/cli/cli/context/store"
	"github.com/docker/docker/client"
)

const (
	pingTimeout = 5 * time.Second
	// answerTimeout bounds every call to a daemon that has hung.
	answerTimeout = 3 * time.Minute
)

// Engine is a connection to a Docker daemon.
type Engine struct {
	*client.Client
}

// Connect finds the daemon as the Docker CLI does, and checks that it answers.
func Connect(ctx context.Context) (*Engine, error) {
	host, source, err := locate()
	if err != nil {
		return nil, err
	}
	if err := requireLocal(host); err != nil {
		return nil, fmt.Errorf("the Docker daemon at %s (from %s) cannot be used: %w", redact(host), source, err)
	}
	transport := &http.Transport{ResponseHeaderTimeout: answerTimeout}
	api, err := client.NewClientWithOpts(client.WithHTTPClient(&http.Client{Transport: transport}),
		client.WithHost(host), client.WithTLSClientConfigFromEnv(),
		client.WithVersionFromEnv(), client.WithAPIVersionNegotiation())
	if err != nil {
		return nil, fmt.Errorf("use the Docker daemon at %s (from %s): %w", redact(host), source, err)
	}
	ctx, cancel := context.WithTimeout(ctx, pingTimeout)
	defer cancel()
	ping, err := api.Ping(ctx)
	if err != nil {
		_ = api.Close()
		if errors.Is(err, fs.ErrPermission) {
			return nil, fmt.Errorf("this user may not use the Docker daemon at %s: join the docker group", host)
		}
		return nil, fmt.Errorf("no Docker daemon answers at %s (from %s)", redact(host), source)
	}
	api.NegotiateAPIVersionPing(ping)
	return &Engine{api}, nil
}

// locate returns the daemon's address, and where that came from.
func locate() (host, source string, err error) {
	if host := os.Getenv("DOCKER_HOST"); host != "" {
		return host, "DOCKER_HOST", nil
	}
	// Like the CLI, go on without a configuration file that cannot be read.
	file, _ := config.Load(config.Dir())
	name := cmp.Or(os.Getenv("DOCKER_CONTEXT"), file.CurrentContext, "default")
	if name == "default" {
		return client.DefaultDockerHost, "the default socket", nil
	}
	source = fmt.Sprintf("the Docker context %q", name)
	endpoint, err := contextEndpoint(name)
	if err != nil {
		return "", "", fmt.Errorf("read %s: %w", source, err)
	}
	return endpoint.Host, source, nil
}

func contextEndpoint(name string) (docker.EndpointMeta, error) {
	endpointType := store.EndpointTypeGetter(docker.DockerEndpoint, func() any { return &docker.EndpointMeta{} })
	metadata, err := store.New(config.ContextStoreDir(), store.NewConfig(nil, endpointType)).GetMetadata(name)
	if err != nil {
		return docker.EndpointMeta{}, err
	}
	return docker.EndpointFromContext(metadata)
}

// requireLocal refuses a daemon on another machine, whose loopback is out of our clients' reach.
func requireLocal(host string) error {
	u, err := url.Parse(host)
	if err != nil {
		return errors.New("that is not an address such as unix:///var/run/docker.sock")
	}
	if u.Scheme == "unix" || u.Scheme == "npipe" {
		return nil
	}
	if u.Scheme == "tcp" && (u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback()) {
		return nil
	}
	return errors.New("brokers are published on loopback only, so the daemon must run on this machine")
}

func redact(host string) string {
	if u, err := url.Parse(host); err == nil {
		return u.Redacted()
	}
	return host
}
