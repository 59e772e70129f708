package auth

import (
	"encoding/binary"
	"errors"
	"io"
	"net"
	"os"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"
)

// lifetime is under two seconds, so that half of it comes too soon for a renewal.
const lifetime = 400 * time.Millisecond

// strictBroker adds to kfake what Kafka does and kfake does not: it closes a connection for a request in an
// expired session, and for a second handshake within a second. The test says when the session expires.
type strictBroker struct {
	addr       string
	expired    atomic.Bool
	frozen     atomic.Bool
	handshakes atomic.Int32
	// accepted gets a value for each Metadata request.
	accepted chan struct{}
}

func startBroker(t *testing.T, mechanism string, lifetime time.Duration) *strictBroker {
	fake, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.EnableSASL(), kfake.Superuser(mechanism, "alice", "pw"),
		kfake.BrokerConfigs(map[string]string{
			"connections.max.reauth.ms": strconv.FormatInt(lifetime.Milliseconds(), 10),
		}))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(fake.Close)
	behind, err := net.Dial("tcp", fake.ListenAddrs()[0])
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = behind.Close() })
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	b := &strictBroker{addr: listener.Addr().String(), accepted: make(chan struct{}, 16)}
	go func() {
		if client, err := listener.Accept(); err == nil {
			b.serve(client, behind)
		}
	}()
	return b
}

func (b *strictBroker) serve(client, behind net.Conn) {
	defer client.Close()
	var lastHandshake time.Time
	for request := readFrame(client); request != nil; request = readFrame(client) {
		switch key := kmsg.Key(binary.BigEndian.Uint16(request[4:])); {
		case b.frozen.Load():
			continue
		case key == kmsg.SASLHandshake:
			if time.Since(lastHandshake) < time.Second {
				return
			}
			lastHandshake = time.Now()
			b.handshakes.Add(1)
			b.expired.Store(false)
		case b.expired.Load():
			return
		case key == kmsg.Metadata:
			b.accepted <- struct{}{}
		}
		_, _ = behind.Write(request)
		_, _ = client.Write(readFrame(behind))
	}
}

// readFrame returns nil at the end of the connection.
func readFrame(conn net.Conn) []byte {
	frame := make([]byte, 4)
	if _, err := io.ReadFull(conn, frame); err != nil {
		return nil
	}
	frame = append(frame, make([]byte, binary.BigEndian.Uint32(frame))...)
	if _, err := io.ReadFull(conn, frame[4:]); err != nil {
		return nil
	}
	return frame
}

func dial(t *testing.T, mechanism sasl.Mechanism, lifetime time.Duration) (net.Conn, *strictBroker) {
	broker := startBroker(t, mechanism.Name(), lifetime)
	conn, err := Dialer{SASL: mechanism}.Dial(t.Context(), broker.addr)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	return conn, broker
}

func ask(conn net.Conn, correlation int32) error {
	_, err := conn.Write(new(kmsg.RequestFormatter).AppendRequest(nil, &kmsg.MetadataRequest{Version: 4}, correlation))
	return err
}

func expectResponse(t *testing.T, conn net.Conn, correlation uint32) {
	t.Helper()
	response := readFrame(conn)
	if response == nil || binary.BigEndian.Uint32(response[4:]) != correlation {
		t.Fatalf("the response to request %d is % x", correlation, response)
	}
}

func TestAConnectionOutlivesItsSessions(t *testing.T) {
	for _, mechanism := range []sasl.Mechanism{
		plain.Auth{User: "alice", Pass: "pw"}.AsMechanism(),
		scram.Auth{User: "alice", Pass: "pw"}.AsSha256Mechanism(),
		scram.Auth{User: "alice", Pass: "pw"}.AsSha512Mechanism(),
	} {
		t.Run(mechanism.Name(), func(t *testing.T) {
			t.Parallel()
			conn, broker := dial(t, mechanism, lifetime)
			for range 2 {
				if err := ask(conn, 1); err != nil {
					t.Fatal(err)
				}
				<-broker.accepted
				time.Sleep(lifetime)
				broker.expired.Store(true)
				// The first response is still unread while the second request renews the session.
				asked := make(chan error, 1)
				go func() { asked <- ask(conn, 2) }()
				expectResponse(t, conn, 1)
				expectResponse(t, conn, 2)
				<-broker.accepted
				if err := <-asked; err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}

func TestASessionIsNotRenewedBeforeItsTime(t *testing.T) {
	for _, lifetime := range []time.Duration{0, time.Hour} {
		conn, broker := dial(t, plain.Auth{User: "alice", Pass: "pw"}.AsMechanism(), lifetime)
		if err := ask(conn, 1); err != nil {
			t.Fatal(err)
		}
		expectResponse(t, conn, 1)
		if n := broker.handshakes.Load(); n != 1 {
			t.Errorf("%d handshakes in a session of %s", n, lifetime)
		}
	}
}

func TestAWriteDeadlineEndsARenewalWithAFrozenBroker(t *testing.T) {
	conn, broker := dial(t, plain.Auth{User: "alice", Pass: "pw"}.AsMechanism(), lifetime)
	broker.frozen.Store(true)
	time.Sleep(lifetime)
	_ = conn.SetWriteDeadline(time.Now().Add(minRenewalGap))
	if err := ask(conn, 1); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Error(err)
	}
	if readFrame(conn) != nil {
		t.Error("the connection is still open")
	}
}
