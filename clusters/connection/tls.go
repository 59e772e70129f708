package connection

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/pavlo-v-chernykh/keystore-go/v4"
	"software.sslmate.com/src/go-pkcs12"

	"github.com/ordeal-harness/ordeal/internal/util/properties"
)

func (f Flags) tls(s settings) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	trusted, err := loadPEM(s["ssl.truststore.password"], "", s["ssl.truststore.certificates"]+s["ssl.ca.pem"],
		cmp.Or(f.CA, s["ssl.truststore.location"], s["ssl.ca.location"]))
	if err != nil {
		return nil, err
	}
	if len(trusted) > 0 {
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(trusted) {
			return nil, errors.New("the trust store, or --tls-ca, holds no certificate")
		}
	}
	inline := s["ssl.keystore.certificate.chain"] + s["ssl.keystore.key"] + s["ssl.certificate.pem"] + s["ssl.key.pem"]
	own, err := loadPEM(s["ssl.keystore.password"], s["ssl.key.password"], inline,
		cmp.Or(f.Certificate, s["ssl.keystore.location"], s["ssl.certificate.location"]),
		cmp.Or(f.Key, s["ssl.key.location"]))
	if err != nil {
		return nil, err
	}
	if bytes.Contains(own, []byte("ENCRYPTED")) {
		return nil, errors.New("the client's key is encrypted PEM, which Ordeal cannot read; " +
			"decrypt it, or put it in a PKCS12 store")
	}
	if len(own) > 0 {
		pair, err := tls.X509KeyPair(own, own)
		if err != nil {
			return nil, fmt.Errorf("the client's certificate and key: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	algorithm, given := s["ssl.endpoint.identification.algorithm"]
	if given && (algorithm == "" || strings.EqualFold(algorithm, "none")) {
		ignoreHostName(config)
	}
	return config, nil
}

// ignoreHostName still has the chain verified.
func ignoreHostName(config *tls.Config) {
	config.InsecureSkipVerify = true
	config.VerifyConnection = func(state tls.ConnectionState) error {
		opts := x509.VerifyOptions{Roots: config.RootCAs, Intermediates: x509.NewCertPool()}
		for _, c := range state.PeerCertificates[1:] {
			opts.Intermediates.AddCert(c)
		}
		_, err := state.PeerCertificates[0].Verify(opts)
		return err
	}
}

// marker finds where PEM needs the line breaks that a properties file has taken out.
var marker = regexp.MustCompile(`\s*(-----(?:BEGIN|END) [A-Z0-9 ]+-----)\s*`)

// loadPEM returns, as PEM, what a property and some files hold. A file is PEM, JKS or PKCS12.
func loadPEM(password, keyPassword, inline string, paths ...string) ([]byte, error) {
	all := []byte(marker.ReplaceAllString(inline, "\n$1\n"))
	for _, path := range paths {
		if path == "" {
			continue
		}
		if info, err := os.Stat(path); err == nil && info.Size() > properties.MaxBytes {
			return nil, fmt.Errorf("%s is larger than %d bytes, the limit", path, properties.MaxBytes)
		}
		data, err := os.ReadFile(path)
		switch {
		case err != nil:
			return nil, err
		case bytes.Contains(data, []byte("-----BEGIN")):
			data = marker.ReplaceAll(data, []byte("\n$1\n"))
		case bytes.HasPrefix(data, []byte("\xfe\xed\xfe\xed")):
			data, err = fromJKS(data, password, cmp.Or(keyPassword, password))
		default:
			data, err = fromPKCS12(data, password)
		}
		if err != nil {
			return nil, fmt.Errorf("%s cannot be read as PEM, JKS or PKCS12 with its password: %w", path, err)
		}
		all = append(all, data...)
	}
	return all, nil
}

func block(kind string, der []byte) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})
}

func fromJKS(data []byte, password, keyPassword string) (text []byte, err error) {
	store := keystore.New(keystore.WithOrderedAliases())
	if err := store.Load(bytes.NewReader(data), []byte(password)); err != nil {
		return nil, err
	}
	var trusted []byte
	for _, alias := range store.Aliases() {
		if entry, err := store.GetTrustedCertificateEntry(alias); err == nil {
			trusted = append(trusted, block("CERTIFICATE", entry.Certificate.Content)...)
			continue
		}
		entry, err := store.GetPrivateKeyEntry(alias, []byte(keyPassword))
		if err != nil {
			return nil, err
		}
		text = append(text, block("PRIVATE KEY", entry.PrivateKey)...)
		for _, c := range entry.CertificateChain {
			text = append(text, block("CERTIFICATE", c.Content)...)
		}
	}
	return append(text, trusted...), nil
}

func fromPKCS12(data []byte, password string) (text []byte, err error) {
	chain, err := pkcs12.DecodeTrustStore(data, password)
	if err != nil {
		key, leaf, rest, err := pkcs12.DecodeChain(data, password)
		if err != nil {
			return nil, err
		}
		der, err := x509.MarshalPKCS8PrivateKey(key)
		if err != nil {
			return nil, err
		}
		text = block("PRIVATE KEY", der)
		chain = append([]*x509.Certificate{leaf}, rest...)
	}
	for _, c := range chain {
		text = append(text, block("CERTIFICATE", c.Raw)...)
	}
	return text, nil
}
