package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/network"
	"github.com/docker/docker/api/types/volume"
	"github.com/docker/docker/client"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/internal/util/testenv"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

func ownedBy(pid int) filters.Args {
	return filters.NewArgs(filters.Arg("label", fmt.Sprint("ordeal.pid=", pid)))
}

// daemon skips the test without Docker, and requires that the test leaves nothing there.
func daemon(t *testing.T) *client.Client {
	testenv.Require(t, "Docker", clusters.FindDocker(t.Context()))
	api, err := client.NewClientWithOpts(client.FromEnv, client.WithAPIVersionNegotiation())
	if err == nil {
		_, err = api.Ping(t.Context())
	}
	testenv.Require(t, "Docker at DOCKER_HOST or the default socket", err)
	t.Cleanup(func() { requireNothingLeft(t, api, os.Getpid()) })
	return api
}

func requireNothingLeft(t *testing.T, api *client.Client, pid int) {
	t.Helper()
	ctx := context.Background()
	containers, _ := api.ContainerList(ctx, container.ListOptions{All: true, Filters: ownedBy(pid)})
	networks, _ := api.NetworkList(ctx, network.ListOptions{Filters: ownedBy(pid)})
	volumes, _ := api.VolumeList(ctx, volume.ListOptions{Filters: ownedBy(pid)})
	if len(containers)+len(networks)+len(volumes.Volumes) > 0 {
		t.Errorf("%d containers, %d networks and %d volumes are left",
			len(containers), len(networks), len(volumes.Volumes))
	}
}

// running returns the containers of the run that this test has under way.
func running(t *testing.T, api *client.Client) []container.Summary {
	containers, _ := api.ContainerList(t.Context(), container.ListOptions{Filters: ownedBy(os.Getpid())})
	return containers
}

func killBroker2(t *testing.T, api *client.Client) {
	for _, c := range running(t, api) {
		if strings.HasSuffix(c.Names[0], "broker-2") {
			_ = api.ContainerKill(t.Context(), c.ID, "KILL")
		}
	}
}

// loadHasBegun says whether the history in a run folder holds some hundreds of records.
func loadHasBegun(dir string) bool {
	info, err := os.Stat(filepath.Join(dir, "history.ordeal"))
	return err == nil && info.Size() > 20_000
}

func onDocker(t *testing.T, args ...string) []string {
	return append(args, "--cluster", "docker", "--out", t.TempDir())
}

// during runs a long scenario, and does something to it once its load has begun.
func during(t *testing.T, act func(interrupt func())) (outcome, string) {
	ctx, interrupt := context.WithCancel(t.Context())
	var actor sync.WaitGroup
	defer actor.Wait()
	defer interrupt()
	dir := t.TempDir()
	actor.Go(func() {
		if wait.Until(ctx, 10*time.Minute, func() bool { return loadHasBegun(dir) }) {
			act(interrupt)
		}
	})
	file := scenario(t, "claim: {order: key}\nduration: 2m")
	return invoke(ctx, "run", file, "--cluster", "docker", "--out", dir), dir
}

func TestABrokerThatDiesByItselfIsNoPass(t *testing.T) {
	api := daemon(t)
	o, _ := during(t, func(func()) { killBroker2(t, api) })
	explained := strings.Contains(o.stdout, "broker 2 died by itself") &&
		strings.Contains(o.stdout, "The end of its log")
	if o.code != 3 || !explained {
		t.Errorf("%+v", o)
	}
}
