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
	if err := server.RegisterName(protocol.Service, &service{disk: newDisk(protocol.Root), relay: newRelay()}); err != nil {
		log.Fatal(err)
	}
	server.ServeConn(struct {
		io.Reader
		io.WriteCloser
	}{os.Stdin, os.Stdout})
}
