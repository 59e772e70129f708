//go:build long && unix

package main

import (
	"context"
	"io"
	"net"
	"os"
	"strings"
	"testing"

	"github.com/docker/docker/api/types/network"

	"github.com/ordeal-harness/ordeal/internal/util/dockerapi"
)

func TestCleanSparesALiveRun(t *testing.T) {
	api := daemon(t)
	during(t, func(interrupt func()) {
		defer interrupt()
		expect(t, 0, "removed 0 containers", "clean")
		if containers := running(t, api); len(containers) != 8 {
			t.Errorf("%d containers run", len(containers))
		}
	})
}

// The run reaches the daemon through a relay, which goes away.
func TestADaemonThatGoesAwayIsNoPass(t *testing.T) {
	socket, isSocket := strings.CutPrefix(daemon(t).DaemonHost(), "unix://")
	relay, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil || !isSocket {
		t.Fatal(socket, err)
	}
	there, leave := context.WithCancel(t.Context())
	defer leave()
	context.AfterFunc(there, func() { _ = relay.Close() })
	go func() {
		for client, err := relay.Accept(); err == nil; client, err = relay.Accept() {
			if server, err := net.Dial("unix", socket); err == nil {
				for _, ends := range [][2]net.Conn{{client, server}, {server, client}} {
					context.AfterFunc(there, func() { _ = ends[0].Close() })
					go func() {
						_, _ = io.Copy(ends[0], ends[1])
						_ = ends[0].Close()
					}()
				}
			}
		}
	}()
	t.Setenv("DOCKER_HOST", "tcp://"+relay.Addr().String())
	if o, _ := during(t, func(func()) { leave() }); o.code != 4 || !strings.Contains(o.stdout, "Docker daemon") {
		t.Errorf("%+v", o)
	}
	t.Setenv("DOCKER_HOST", "unix://"+socket)
	e, err := dockerapi.Connect(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer e.Close()
	// `clean` would spare them, as this process lives.
	left, _ := e.NetworkList(t.Context(), network.ListOptions{Filters: ownedBy(os.Getpid())})
	if len(left) != 1 || e.RemoveRun(t.Context(), left[0].Labels[dockerapi.RunLabel]) != nil {
		t.Error(left)
	}
}
