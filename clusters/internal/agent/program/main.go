package main

import (
	"io"
	"log"
	"net/rpc"
	"os"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent/protocol"
	"github.com/ordeal-harness/ordeal/clusters/internal/agent/tunnel"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(args []string) error {
	switch {
	case len(args) > 0 && args[0] == protocol.Gated:
		return runGated(args[1:])
	case len(args) == 2 && args[0] == protocol.Hold:
		return hold(args[1], protocol.Root)
	case len(args) == 2 && args[0] == protocol.Held:
		holder, err := dialHolder(args[1])
		if err != nil {
			return err
		}
		defer holder.Close()
	}
	return serve()
}

func serve() error {
	session, err := tunnel.Accept(standardStreams{os.Stdin, os.Stdout})
	if err != nil {
		return err
	}
	server := rpc.NewServer()
	agent := &service{disk: newDisk(protocol.Root), relay: newRelay(), ports: newPorts(session), syncs: newSyncGate()}
	if err := server.RegisterName(protocol.Service, agent); err != nil {
		return err
	}
	server.ServeConn(session.Calls)
	return nil
}

type standardStreams struct {
	io.Reader
	io.Writer
}

// Close ends the agent, which is of no use without its tunnel. Nothing else would end a read of standard input.
func (standardStreams) Close() error {
	os.Exit(0)
	return nil
}
