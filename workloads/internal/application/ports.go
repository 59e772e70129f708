package application

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/url"
	"os"
	"strconv"
	"sync"
	"time"

	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

// Ports for instances lie below those that kernels give to outgoing connections. One of those could take an
// instance's port while it is down.
const (
	firstPort = 10_000
	portCount = 10_000
	portTries = 200
)

// Ports gives out the values of {{port}}, each once. The zero value is ready.
type Ports struct{ given sync.Map }

func (p *Ports) take() (port int, err error) {
	for range portTries {
		port = firstPort + rand.N(portCount)
		if _, taken := p.given.LoadOrStore(port, true); taken {
			continue
		}
		var listener net.Listener
		listener, err = net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
		if err == nil {
			return port, listener.Close()
		}
	}
	return 0, fmt.Errorf("no port from %d to %d is free: %w", firstPort, firstPort+portCount-1, err)
}

// hostAndPort returns empty strings for a text that is no URL.
func hostAndPort(rawURL string) (host, port string) {
	u, err := url.Parse(rawURL)
	if err != nil {
		return "", ""
	}
	return u.Hostname(), cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
}

// localPort returns the port of a URL on the loopback interface.
func localPort(rawURL string) (port int, local bool) {
	host, text := hostAndPort(rawURL)
	port, err := strconv.Atoi(text)
	return port, err == nil && (host == "localhost" || net.ParseIP(host).IsLoopback())
}

// awaitListener waits until the URL's port is served, and returns false if ctx ends first.
func awaitListener(ctx context.Context, rawURL string) bool {
	for wait.For(ctx, 50*time.Millisecond) {
		if keepsConnection(ctx, net.JoinHostPort(hostAndPort(rawURL))) {
			return true
		}
	}
	return false
}

// keepsConnection tells a server from a container's forwarded port, which accepts and closes until a server is there.
func keepsConnection(ctx context.Context, address string) bool {
	conn, err := (&net.Dialer{Timeout: time.Second}).DialContext(ctx, "tcp", address)
	if err != nil {
		return false
	}
	defer conn.Close()
	_ = conn.SetReadDeadline(time.Now().Add(200 * time.Millisecond)) // it fails only on a closed connection
	_, err = conn.Read(make([]byte, 1))
	return err == nil || errors.Is(err, os.ErrDeadlineExceeded)
}
