package peer

import (
	"errors"
	"net"
	"testing"
)

func TestOnlyAnOpenSocketHasAnOwner(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err := errors.Join(err, Check()); err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	client, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	accepted, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	defer accepted.Close()
	gate := &Gate{Note: func(note string) { t.Error(note) }}
	if !gate.Admits(t.Context(), accepted) {
		t.Error("the test's own client was refused")
	}
	_ = client.Close()
	if gate.Admits(t.Context(), accepted) {
		t.Error("a client that has gone was admitted")
	}
	if _, err := lookUp(listener.Addr(), &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 1}); !errors.Is(err, errGone) {
		t.Errorf("a listener was taken for a client: %v", err)
	}
}
