package wire

import (
	"context"
	"errors"
	"net"
	"runtime"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

func refuses(addr net.Addr) bool {
	conn, err := net.Dial("tcp", addr.String())
	if err == nil {
		_ = conn.Close()
	}
	return errors.Is(err, syscall.ECONNREFUSED)
}

func TestAPortThatRefusesStaysOurs(t *testing.T) {
	r := newFixture(t)
	first := r.proxy.Refuse()
	second := r.proxy.Refuse()
	first()
	if !refuses(r.proxy.Addr()) {
		t.Error("the port took a connection while one reason to refuse was left")
	}
	if taken, err := net.Listen("tcp", r.proxy.Addr().String()); err == nil {
		_ = taken.Close()
		if runtime.GOOS == "linux" {
			t.Error("another listener got the port")
		}
	}
	second()
	if got, want := r.ask(kmsg.Heartbeat), newFixture(t).ask(kmsg.Heartbeat); got != want {
		t.Errorf("afterwards a request was %q, want %q", got, want)
	}
}

func TestThePortRefusesWhileTheBrokerIsDead(t *testing.T) {
	r := newFixture(t)
	var dead atomic.Bool
	broker := r.proxy.Upstream()
	r.proxy.SetDialer(broker, func(context.Context) (net.Conn, error) {
		if !dead.Load() {
			return net.Dial("tcp", broker)
		}
		ours, theirs := net.Pipe() // as a published port does, which accepts and then closes
		return ours, theirs.Close()
	})
	dead.Store(true)
	if conn, err := net.Dial("tcp", r.proxy.Addr().String()); err == nil {
		if _, err := conn.Read(make([]byte, 1)); !errors.Is(err, syscall.ECONNRESET) {
			t.Errorf("the first client got %v, want a reset", err)
		}
		_ = conn.Close()
	}
	if !wait.Until(t.Context(), time.Minute, func() bool { return refuses(r.proxy.Addr()) }) {
		t.Fatal("the port never refused")
	}
	dead.Store(false)
	if !wait.Until(t.Context(), time.Minute, func() bool { return !refuses(r.proxy.Addr()) }) {
		t.Fatal("the port still refuses, though the broker is back")
	}
}
