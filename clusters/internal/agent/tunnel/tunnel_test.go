package tunnel

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"sync"
	"syscall"
	"testing"
	"time"
)

// pair is both ends of a tunnel, and a server at the agent's. Both have the test's loopback.
type pair struct {
	*testing.T
	ordeal, agent *Session
	server        *net.TCPListener
	port          uint16
}

func newPair(t *testing.T) pair {
	p := pair{T: t}
	near, far := net.Pipe()
	var accepting sync.WaitGroup
	var acceptErr, openErr error
	accepting.Go(func() { p.agent, acceptErr = Accept(far) })
	p.ordeal, openErr = Open(near, func(uint16) bool { return false })
	accepting.Wait()
	server, err := net.ListenTCP("tcp4", loopback(0))
	p.must(errors.Join(acceptErr, openErr, err))
	t.Cleanup(func() { _ = errors.Join(p.ordeal.Close(), server.Close()) })
	p.server = server
	p.port = server.Addr().(*net.TCPAddr).AddrPort().Port()
	return p
}

func (p pair) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p pair) accept() socket {
	accepted, err := p.server.AcceptTCP()
	p.must(err)
	p.Cleanup(func() { _ = accepted.Close() })
	return socket{accepted}
}

func (p pair) connect() (client *conn, server socket) {
	client, err := p.ordeal.dial(p.Context(), p.port)
	p.must(err)
	return client, p.accept()
}

func (p pair) write(to io.Writer, text string) {
	p.Helper()
	_, err := io.WriteString(to, text)
	p.must(err)
}

// reads requires that a connection gives this text and then this error, which is nil for an orderly end.
func (p pair) reads(from io.Reader, text string, end error) {
	p.Helper()
	if got, err := io.ReadAll(from); string(got) != text || !errors.Is(err, end) {
		p.Errorf("read %q and then %v, want %q and then %v", got, err, text, end)
	}
}

// fill writes until a connection takes no more, and returns how much it took.
func (p pair) fill(c net.Conn) (total int) {
	for chunk := make([]byte, 1<<20); total < 256<<20; {
		p.must(c.SetWriteDeadline(time.Now().Add(100 * time.Millisecond)))
		n, err := c.Write(chunk)
		total += n
		if errors.Is(err, os.ErrDeadlineExceeded) {
			p.must(c.SetWriteDeadline(time.Time{}))
			return total
		}
		p.must(err)
	}
	p.Fatal("a reader that has stopped does not hold up its writer")
	return 0
}

func TestEachDirectionEndsByItself(t *testing.T) {
	p := newPair(t)
	client, server := p.connect()
	p.write(client, "request")
	p.must(client.CloseWrite())
	p.reads(server, "request", nil)
	p.write(server, "answer")
	p.must(server.Close())
	p.reads(client, "answer", nil)
}

func TestAClosedPortAndAForbiddenOneRefuse(t *testing.T) {
	p := newPair(t)
	if _, err := p.agent.Dial(t.Context(), p.port); !errors.Is(err, syscall.ECONNREFUSED) {
		t.Errorf("the agent dialled a port that it was not given: %v", err)
	}
	p.must(p.server.Close())
	if _, err := p.ordeal.Dial(t.Context(), p.port); !errors.Is(err, syscall.ECONNREFUSED) {
		t.Error(err)
	}
}

func TestAResetArrivesAsOne(t *testing.T) {
	p := newPair(t)
	client, server := p.connect()
	p.write(server, "last words")
	server.reset()
	p.reads(client, "last words", syscall.ECONNRESET)

	listener, err := p.ordeal.forward(0, p.port)
	p.must(err)
	defer listener.Close()
	outside, err := net.DialTCP("tcp4", nil, listener.Addr().(*net.TCPAddr))
	p.must(err)
	server = p.accept()
	socket{outside}.reset()
	p.reads(server, "", syscall.ECONNRESET)
}

func TestAFrozenServerHoldsUpOnlyItsOwnClientAndLosesNothing(t *testing.T) {
	p := newPair(t)
	client, frozen := p.connect()
	sent := p.fill(client)
	p.must(client.Close())

	other, server := p.connect()
	p.write(other, "ping")
	p.must(other.Close())
	p.reads(server, "ping", nil)

	if got, err := io.Copy(io.Discard, frozen); int(got) != sent || err != nil {
		t.Errorf("%d of %d bytes came, and then %v", got, sent, err)
	}
}

func TestAWriterThatIsHeldUpLearnsOfTheEnd(t *testing.T) {
	p := newPair(t)
	failsInTheEnd := func(w io.Writer) (err error) {
		for chunk := make([]byte, 1<<16); err == nil; {
			_, err = w.Write(chunk)
		}
		return err
	}
	client, killed := p.connect()
	p.fill(client)
	p.must(killed.Close())
	if err := failsInTheEnd(client); !errors.Is(err, syscall.ECONNRESET) {
		t.Error(err)
	}

	client, server := p.connect()
	p.fill(server)
	p.must(client.Close())
	if err := failsInTheEnd(server); !errors.Is(err, syscall.ECONNRESET) && !errors.Is(err, syscall.EPIPE) {
		t.Error(err)
	}
}

func TestCloseEndsAReadAndALostTunnelResets(t *testing.T) {
	p := newPair(t)
	client, _ := p.connect()
	time.AfterFunc(10*time.Millisecond, func() { _ = client.Close() })
	p.reads(client, "", net.ErrClosed)

	client, server := p.connect()
	p.must(p.agent.Close())
	p.reads(client, "", syscall.ECONNRESET)
	p.reads(server, "", syscall.ECONNRESET)
}

func TestConnectionsSideBySideKeepTheirBytes(t *testing.T) {
	p := newPair(t)
	var all sync.WaitGroup
	for seed := range byte(8) {
		client, server := p.connect()
		data := make([]byte, 3*window)
		random := rand.NewChaCha8([32]byte{seed})
		_, _ = random.Read(data)
		all.Go(func() {
			_, _ = io.Copy(server, server)
			_ = server.Close()
		})
		all.Go(func() {
			// Among these sizes is that of a frame's header.
			for left, size := data, 1; len(left) > 0; size += 1 + size/16 {
				n, _ := client.Write(left[:min(size, len(left))])
				left = left[max(n, 1):]
			}
			_ = client.CloseWrite()
		})
		all.Go(func() {
			if echoed, err := io.ReadAll(client); !bytes.Equal(echoed, data) || err != nil {
				t.Errorf("seed %d: %d bytes came back, and then %v", seed, len(echoed), err)
			}
		})
	}
	all.Wait()
}
