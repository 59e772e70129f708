package main

import (
	"errors"
	"io"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent/protocol"
)

// holderTimeout is how long a container's first process may take to listen.
const holderTimeout = 10 * time.Second

func holderAddress(container string) string { return "@ordeal-hold-" + container }

// hold is a container's first process. The tunnel cannot be on that one's streams, which the kubelet writes to a log.
// So another agent has it, and this one ends when that does, and the container with it.
//
// Once that agent is there, SIGTERM is left to Ordeal, which has the pod's grace period to fetch its results.
func hold(container, root string) error {
	listener, err := net.Listen("unix", holderAddress(container))
	if err != nil {
		return err
	}
	held, err := listener.Accept()
	if err != nil {
		return err
	}
	signal.Ignore(syscall.SIGTERM)
	_, _ = io.Copy(io.Discard, held)
	if _, err := os.Stat(filepath.Join(root, protocol.DoneFile)); err != nil {
		return errors.New("the connection to Ordeal has ended")
	}
	return nil
}

func dialHolder(container string) (conn net.Conn, err error) {
	for deadline := time.Now().Add(holderTimeout); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if conn, err = net.Dial("unix", holderAddress(container)); err == nil {
			break
		}
	}
	return conn, err
}
