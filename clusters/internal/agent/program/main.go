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
	if len(os.Args) > 1 && os.Args[1] == protocol.Gated {
		if err := runGated(os.Args[2:]); err != nil {
			log.Fatal(err)
		}
		return
	}
	session, err := tunnel.Accept(standardStreams{os.Stdin, os.Stdout})
	if err != nil {
		log.Fatal(err)
	}
	server := rpc.NewServer()
	agent := &service{disk: newDisk(protocol.Root), relay: newRelay(), ports: newPorts(session), syncs: newSyncGate()}
	if err := server.RegisterName(protocol.Service, agent); err != nil {
		log.Fatal(err)
	}
	server.ServeConn(session.Calls)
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
