package main

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
)

const (
	password    = "correct-horse-battery"
	scramModule = "org.apache.kafka.common.security.scram.ScramLoginModule"
)

// identity returns a certificate for 127.0.0.1 that is its own authority, and a PEM file of it and its key.
func identity(t *testing.T) (*tls.Config, string) {
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	own, pool := server.TLS.Certificates[0], x509.NewCertPool()
	pool.AddCert(server.Certificate())
	key, _ := x509.MarshalPKCS8PrivateKey(own.PrivateKey)
	file := write(t, filepath.Join(t.TempDir(), "identity.pem"), string(slices.Concat(
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}),
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: own.Certificate[0]}),
	)))
	return &tls.Config{Certificates: []tls.Certificate{own}, RootCAs: pool}, file
}

func external(t *testing.T, fake *kfake.Cluster, args ...string) []string {
	return append(args, "--cluster", "external", "--bootstrap", fake.ListenAddrs()[0], "--yes", "--out", t.TempDir())
}

func TestMutualTLSAndPLAIN(t *testing.T) {
	config, pemFile := identity(t)
	config.ClientAuth = tls.RequireAnyClientCert
	fake, err := kfake.NewCluster(kfake.TLS(config), kfake.EnableSASL(), kfake.Superuser("PLAIN", "alice", password))
	if err != nil {
		t.Fatal(err)
	}
	defer fake.Close()
	t.Setenv("ORDEAL_SASL_PASSWORD", password)
	run := func(code int, words, flags string) {
		t.Helper()
		args := external(t, fake, "run", "keyed", "--duration", "1s")
		expect(t, code, words, append(args, strings.Fields(strings.ReplaceAll(flags, "PEM", pemFile))...)...)
	}
	run(0, "kill on leader left out", "--tls-ca PEM --tls-cert PEM --sasl-mechanism plain --sasl-user alice")
	run(4, "certificate required", "--tls-ca PEM --sasl-mechanism plain --sasl-user alice")
	run(4, "unknown authority", "--tls")
	run(4, "does it want TLS", "")
	run(2, "must be PLAIN", "--sasl-user alice")
	expect(t, 2, "need --cluster external", "run", "keyed", "--bootstrap", fake.ListenAddrs()[0])
	expect(t, 2, "is not done to an external cluster", external(t, fake, "run", "acks-0")...)
}
