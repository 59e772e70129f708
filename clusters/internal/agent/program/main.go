package main

import (
	"io"
	"log"
	"net/rpc"
	"os"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent/protocol"
)

func main() {
	server := rpc.NewServer()
	agent := &service{disk: newDisk(protocol.Root), relay: newRelay()}
	if err := server.RegisterName(protocol.Service, agent); err != nil {
		log.Fatal(err)
	}
	server.ServeConn(struct {
		io.Reader
		io.WriteCloser
	}{os.Stdin, os.Stdout})
}
