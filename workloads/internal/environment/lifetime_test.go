package environment

import (
	"io"
	"net"
	"testing"
	"testing/synctest"
	"time"
)

// connect returns the ends of a connection in memory, of which the client's goes through l.
func connect(t *testing.T, l *Lifetime) (client, server net.Conn) {
	t.Helper()
	clientEnd, server := net.Pipe()
	return l.adopt(clientEnd), server
}

// arrives says whether a byte comes within a minute.
func arrives(server net.Conn) bool {
	_ = server.SetReadDeadline(time.Now().Add(time.Minute))
	_, err := io.ReadFull(server, make([]byte, 1))
	return err == nil
}

func TestAFrozenClientIsSilentAndADeadOneStaysSo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := NewLifetime(t.Context())
		client, server := connect(t, l)
		thaw := l.Freeze()
		go func() { _, _ = client.Write([]byte("x")) }()
		if arrives(server) {
			t.Error("a frozen client wrote")
		}
		thaw()
		if !arrives(server) {
			t.Error("a thawed client did not")
		}
		l.Kill()
		if _, err := client.Write([]byte("goodbye")); err == nil || arrives(server) {
			t.Error("a dead client wrote")
		}
	})
}

func TestRequestsInFlightAreLimited(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := NewLifetime(t.Context())
		l.InFlight = 1
		client, server := connect(t, l)
		go func() {
			_, _ = client.Write([]byte("1"))
			_, _ = client.Write([]byte("2"))
		}()
		go func() { _, _ = io.Copy(io.Discard, client) }()
		if !arrives(server) {
			t.Fatal("the first request did not come")
		}
		for _, partOfAnswer := range []string{"\x00\x00", "\x00\x02a"} {
			_, _ = server.Write([]byte(partOfAnswer))
			if arrives(server) {
				t.Fatal("the second request came before the end of the first answer")
			}
		}
		_, _ = server.Write([]byte("b"))
		if !arrives(server) {
			t.Error("the second request did not follow the answer")
		}
	})
}
