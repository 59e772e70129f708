package dockerapi

import (
	"context"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// socketOf serves a handler on a socket. Its folder is not t.TempDir, whose name can be too long for one.
func socketOf(t *testing.T, handler http.HandlerFunc) place {
	dir, err := os.MkdirTemp("", "")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	listener, err := net.Listen("unix", filepath.Join(dir, "sock"))
	if err != nil {
		t.Fatal(err)
	}
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: handler}}
	server.Start()
	t.Cleanup(server.Close)
	return placeAt("unix://"+listener.Addr().String(), "the test", true)
}

func answers(http.ResponseWriter, *http.Request) {}

func TestOnlyADaemonThatIsNotThereCountsAsAbsent(t *testing.T) {
	absent := placeAt("unix://"+filepath.Join(t.TempDir(), "none"), "the test", false)
	failing := socketOf(t, func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "no space left", http.StatusServiceUnavailable)
	})
	hangsUp := socketOf(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	windows := socketOf(t, func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Ostype", "windows") })
	stopped := httptest.NewServer(nil)
	stopped.Close()
	named := placeAt("tcp://"+stopped.Listener.Addr().String(), "DOCKER_HOST", false)
	for _, test := range []struct {
		places []place
		want   string
		absent bool
	}{
		{[]place{absent, failing, socketOf(t, answers)}, "<nil>", false},
		{[]place{absent}, "start Docker", true},
		{[]place{absent, failing}, "no space left", false},
		{[]place{hangsUp, absent}, "cannot be used", false},
		{[]place{windows}, "switch it to Linux", false},
		{[]place{named}, "(from DOCKER_HOST) cannot be used", false},
	} {
		_, err := connectFirst(t.Context(), test.places)
		if !strings.Contains(fmt.Sprint(err), test.want) || errors.Is(err, ErrNoDaemon) != test.absent {
			t.Errorf("got %v, want %q", err, test.want)
		}
	}
}

func TestADaemonBehindTLS(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(answers))
	defer server.Close()
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	dir := t.TempDir()
	certificate := &pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}
	for name, block := range map[string]*pem.Block{
		"ca.pem": certificate, "cert.pem": certificate, "key.pem": {Type: "PRIVATE KEY", Bytes: key},
	} {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), pem.EncodeToMemory(block), 0o600))
	}
	t.Setenv("DOCKER_HOST", "tcp://"+server.Listener.Addr().String())
	t.Setenv("DOCKER_TLS_VERIFY", "1")
	t.Setenv("DOCKER_CERT_PATH", dir)
	if _, connectErr := Connect(t.Context()); errors.Join(err, connectErr) != nil {
		t.Error(err, connectErr)
	}
}

// The test's ssh answers a ping, if it is asked to run what the Docker CLI runs.
func TestADaemonBehindSSH(t *testing.T) {
	const ssh = `#!/bin/sh
case "$*" in *"-l me "*"localhost docker system dial-stdio") ;; *) exit 1 ;; esac
read -r request
printf 'HTTP/1.1 200 OK\r\nApi-Version: 1.43\r\nContent-Length: 0\r\n\r\n'
while read -r rest; do :; done
`
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "ssh"), []byte(ssh), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir)
	t.Setenv("DOCKER_HOST", "ssh://me@localhost")
	e, err := Connect(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer e.Close()
	if e.ClientVersion() != "1.43" {
		t.Error(e.ClientVersion())
	}
}

func TestABusyDaemonIsWaitedForAndASilentOneIsNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const busy = 5 * (silence - time.Second)
		start := time.Now()
		err := (&Engine{}).Promptly(t.Context(), "wait", func(ctx context.Context) error {
			ctx, cancel := Finishing(ctx)
			defer cancel()
			for range 5 {
				time.Sleep(busy / 5)
				httptrace.ContextClientTrace(ctx).GotFirstResponseByte()
			}
			<-ctx.Done()
			return ctx.Err()
		})
		if waited := time.Since(start); !errors.Is(err, ErrHung) || waited != busy+silence {
			t.Errorf("%v, after %s", err, waited)
		}
	})
}
