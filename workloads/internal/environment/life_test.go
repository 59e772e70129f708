package environment

import (
	"io"
	"net"
	"testing"
	"time"
)

func connect(t *testing.T, l *Life) (client, server net.Conn) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	if client, err = l.Dial(t.Context(), "tcp", listener.Addr().String()); err != nil {
		t.Fatal(err)
	}
	server, _ = listener.Accept()
	t.Cleanup(func() { _ = server.Close() })
	return client, server
}

// arrives says whether a byte comes. A short wait is for one that must not.
func arrives(server net.Conn, patience time.Duration) bool {
	_ = server.SetDeadline(time.Now().Add(patience))
	_, err := io.ReadFull(server, make([]byte, 1))
	return err == nil
}

func TestAFrozenLifeIsSilentAndADeadOneStaysSo(t *testing.T) {
	l := NewLife(t.Context())
	client, server := connect(t, l)
	thaw := l.Freeze()
	go func() { _, _ = client.Write([]byte("x")) }()
	if arrives(server, 50*time.Millisecond) {
		t.Error("a frozen client wrote")
	}
	if thaw(); !arrives(server, time.Minute) {
		t.Error("a thawed client did not")
	}
	l.Kill()
	if _, err := client.Write([]byte("goodbye")); err == nil || arrives(server, time.Minute) {
		t.Error("a dead client wrote")
	}
}

func TestRequestsInFlightAreLimited(t *testing.T) {
	l := NewLife(t.Context())
	l.InFlight = 1
	client, server := connect(t, l)
	go func() {
		_, _ = client.Write([]byte("1"))
		_, _ = client.Write([]byte("2"))
	}()
	go func() { _, _ = io.Copy(io.Discard, client) }()
	for _, part := range []string{"\x00\x00", "\x00\x02a"} {
		if _, _ = server.Write([]byte(part)); part[1] == 0 && !arrives(server, time.Minute) || arrives(server, 50*time.Millisecond) {
			t.Fatal("only the first request may come before its whole answer")
		}
		_ = server.SetDeadline(time.Time{})
	}
	if _, _ = server.Write([]byte("b")); !arrives(server, time.Minute) {
		t.Error("the second request did not follow the answer")
	}
}
