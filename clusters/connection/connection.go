package connection

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/internal/util/child"
	"github.com/ordeal-harness/ordeal/internal/util/properties"
	"github.com/ordeal-harness/ordeal/internal/util/spelling"
)

// Flags are the command line's ways to reach a cluster. The others outrank what File says.
type Flags struct {
	Bootstrap, File           string
	TLS                       bool
	CA, Certificate, Key      string
	Mechanism, User, Password string
}

// used lists the properties that are acted on, by Java's names and librdkafka's.
var used = strings.Fields(`bootstrap.servers security.protocol
	sasl.mechanism sasl.mechanisms sasl.jaas.config sasl.username sasl.password
	ssl.truststore.location ssl.truststore.password ssl.truststore.certificates ssl.ca.location ssl.ca.pem
	ssl.keystore.location ssl.keystore.password ssl.keystore.key ssl.keystore.certificate.chain ssl.key.password
	ssl.certificate.location ssl.certificate.pem ssl.key.location ssl.key.pem ssl.endpoint.identification.algorithm`)

// settings holds the file's properties that are used, by name in lower case.
type settings map[string]string

func read(path string, f Flags) (settings, error) {
	s := settings{}
	if path == "" {
		return s, nil
	}
	all, err := properties.Read(path)
	for _, p := range all {
		name := strings.ToLower(p.Name)
		meant, misspelt := spelling.Typo(name, used)
		switch {
		case name == "bootstrap.servers" && f.Bootstrap != "", name == "sasl.password" && f.Password != "":
		case slices.Contains(used, name):
			s[name] = p.Value
			err = cmp.Or(err, p.Resolved())
		case misspelt && !strings.HasSuffix(name, ".type"):
			err = cmp.Or(err, p.Errorf("no client has this property; did you mean %q?", meant))
		}
	}
	return s, err
}

// Remote reads the files, and contacts nobody.
func (f Flags) Remote() (*clusters.Remote, error) {
	s, err := read(f.File, f)
	if err != nil {
		return nil, err
	}
	r := &clusters.Remote{}
	r.Bootstrap, err = addresses(cmp.Or(f.Bootstrap, s["bootstrap.servers"]))
	if err != nil {
		return nil, err
	}
	protocol := strings.ToUpper(cmp.Or(s["security.protocol"], "PLAINTEXT"))
	if !slices.Contains([]string{"PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"}, protocol) {
		return nil, fmt.Errorf("%s: security.protocol must be PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL", f.File)
	}
	if f.TLS || f.CA+f.Certificate+f.Key != "" || strings.HasSuffix(protocol, "SSL") {
		r.TLS, err = f.tls(s)
		if err != nil {
			return nil, err
		}
	}
	if f.Mechanism+f.User+f.Password != "" || strings.HasPrefix(protocol, "SASL") {
		r.SASL, err = f.sasl(s)
	}
	return r, err
}

func addresses(list string) (all []string, err error) {
	for i, addr := range strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' }) {
		if _, rest, hasScheme := strings.Cut(addr, "://"); hasScheme {
			addr = rest
		}
		host, port, err := net.SplitHostPort(addr)
		n, _ := strconv.ParseUint(port, 10, 64)
		if err != nil || host == "" || n == 0 || n > 65535 || strings.ContainsAny(host, "@/") {
			return nil, fmt.Errorf("bootstrap address %d is not HOST:PORT", i+1)
		}
		all = append(all, addr)
	}
	if len(all) == 0 {
		return nil, errors.New("an external cluster needs --bootstrap HOST:PORT")
	}
	return all, nil
}

func (f Flags) sasl(s settings) (sasl.Mechanism, error) {
	jaas := s["sasl.jaas.config"]
	user := cmp.Or(f.User, s["sasl.username"], jaasOption(jaas, "username"))
	password := cmp.Or(f.Password, s["sasl.password"], jaasOption(jaas, "password"),
		os.Getenv(child.PasswordVariable))
	mechanism, known := map[string]sasl.Mechanism{
		"PLAIN":         plain.Auth{User: user, Pass: password}.AsMechanism(),
		"SCRAM-SHA-256": scram.Auth{User: user, Pass: password}.AsSha256Mechanism(),
		"SCRAM-SHA-512": scram.Auth{User: user, Pass: password}.AsSha512Mechanism(),
	}[strings.ToUpper(cmp.Or(f.Mechanism, s["sasl.mechanism"], s["sasl.mechanisms"]))]
	switch {
	case !known:
		return nil, errors.New("the SASL mechanism (--sasl-mechanism, or sasl.mechanism) must be " +
			"PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512")
	case user == "" || password == "":
		return nil, fmt.Errorf("SASL needs a user and a password: give --sasl-user and %s, or sasl.jaas.config",
			child.PasswordVariable)
	}
	return mechanism, nil
}

var (
	jaasPair   = regexp.MustCompile(`(\w+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|([^\s;]+))`)
	jaasEscape = regexp.MustCompile(`\\(.)`)
)

func jaasOption(line, name string) string {
	for _, pair := range jaasPair.FindAllStringSubmatch(line, -1) {
		if strings.EqualFold(pair[1], name) {
			return jaasEscape.ReplaceAllString(pair[2]+pair[3]+pair[4], "$1")
		}
	}
	return ""
}
