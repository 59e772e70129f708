// Command caller listens on the address that is its argument. Each client names an address, and is told what that says.
package main

import (
	"fmt"
	"io"
	"log"
	"net"
	"os"
)

func main() {
	listener, err := net.Listen("tcp", os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
		address, _ := io.ReadAll(client)
		server, err := net.Dial("tcp", string(address))
		if err == nil {
			_, err = io.Copy(client, server)
		}
		if err != nil {
			fmt.Fprint(client, err)
		}
		client.Close()
	}
}
