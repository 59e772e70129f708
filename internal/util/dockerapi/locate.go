package dockerapi

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/docker/cli/cli/config"
	"github.com/docker/cli/cli/context/docker"
	"github.com/docker/cli/cli/context/store"
	"github.com/docker/docker/client"

	"github.com/ordeal-harness/ordeal/internal/util/properties"
)

// place is where a daemon may be.
type place struct {
	docker.Endpoint
	// source says where the address came from.
	source string
	// guess says that nobody asked for this place, so it is no fault if no daemon is there.
	guess bool
}

func placeAt(host, source string, guess bool) place {
	p := place{source: source, guess: guess}
	p.Host = host
	return p
}

func (p place) String() string {
	host := p.Host
	if u, err := url.Parse(host); err == nil {
		host = u.Redacted()
	}
	return fmt.Sprintf("%s (from %s)", host, p.source)
}

func (p place) isSocket() bool {
	return strings.HasPrefix(p.Host, "unix://") || strings.HasPrefix(p.Host, "npipe://")
}

// locate returns the places to try, in order. A daemon that the environment names is the only one. Otherwise the
// Docker CLI's choice comes first, and then what Testcontainers would try.
func locate() ([]place, error) {
	if host := os.Getenv("DOCKER_HOST"); host != "" {
		return []place{placeAt(host, "DOCKER_HOST", false)}, nil
	}
	// Like the CLI, go on without a configuration file that cannot be read.
	file, _ := config.Load(config.Dir())
	named := os.Getenv("DOCKER_CONTEXT")
	first, err := contextPlace(cmp.Or(named, file.CurrentContext, "default"))
	if err != nil {
		return nil, err
	}
	places := []place{first}
	if named != "" || !first.isSocket() {
		return places, nil
	}
	places = append(places, testcontainersPlaces()...)
	for _, path := range usualSockets() {
		if _, err := os.Stat(path); err == nil && first.Host != "unix://"+path {
			places = append(places, placeAt("unix://"+path, "the usual sockets", true))
		}
	}
	return places, nil
}

func contextPlace(name string) (place, error) {
	if name == "default" {
		return placeAt(client.DefaultDockerHost, "the default socket", true), nil
	}
	source := fmt.Sprintf("the Docker context %q", name)
	endpoint, err := contextEndpoint(name)
	if err != nil {
		return place{}, fmt.Errorf("read %s: %w", source, err)
	}
	return place{Endpoint: endpoint, source: source}, nil
}

func contextEndpoint(name string) (docker.Endpoint, error) {
	endpointType := store.EndpointTypeGetter(docker.DockerEndpoint, func() any { return &docker.EndpointMeta{} })
	contexts := store.New(config.ContextStoreDir(), store.NewConfig(nil, endpointType))
	metadata, err := contexts.GetMetadata(name)
	if err != nil {
		return docker.Endpoint{}, err
	}
	endpoint, err := docker.EndpointFromContext(metadata)
	if err != nil {
		return docker.Endpoint{}, err
	}
	return docker.WithTLSData(contexts, name, endpoint)
}

func testcontainersPlaces() (places []place) {
	const file = ".testcontainers.properties"
	home, err := os.UserHomeDir()
	if err != nil {
		return nil
	}
	settings, _ := properties.Read(filepath.Join(home, file)) // most people have none
	for _, name := range []string{"tc.host", "docker.host"} {
		for _, setting := range settings {
			if setting.Name == name && setting.Value != "" {
				places = append(places, placeAt(setting.Value, name+" in ~/"+file, true))
			}
		}
	}
	return places
}

// usualSockets lists those of Docker, rootless Docker, Docker Desktop, Colima, Rancher Desktop, OrbStack and Podman.
func usualSockets() []string {
	home, _ := os.UserHomeDir()
	runtimeDir := cmp.Or(os.Getenv("XDG_RUNTIME_DIR"), "/run/user/"+strconv.Itoa(os.Getuid()))
	return []string{
		"/var/run/docker.sock",
		runtimeDir + "/docker.sock",
		home + "/.docker/run/docker.sock",
		home + "/.docker/desktop/docker.sock",
		home + "/.colima/default/docker.sock",
		home + "/.config/colima/default/docker.sock",
		home + "/.rd/docker.sock",
		home + "/.orbstack/run/docker.sock",
		runtimeDir + "/podman/podman.sock",
		filepath.Join(os.TempDir(), "podman/podman-machine-default-api.sock"),
		"/run/podman/podman.sock",
	}
}
