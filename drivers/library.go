package drivers

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/ordeal-harness/ordeal/internal/util/nearest"
)

// The libraries.
const (
	// BuiltIn is franz-go inside Ordeal's own process. It needs no driver.
	BuiltIn    = "built-in"
	Java       = "java"
	Librdkafka = "librdkafka"
	Sarama     = "sarama"
	KafkaGo    = "kafka-go"
	FranzGo    = "franz-go"
)

// Names lists the libraries.
func Names() []string { return []string{BuiltIn, Java, Librdkafka, Sarama, KafkaGo, FranzGo} }

// Client is a library at a version, written NAME@VERSION. The empty Client has not been chosen.
type Client string

// release keeps a version from being a path, a flag or markup.
var release = regexp.MustCompile(`^\d{1,4}\.\d{1,4}\.\d{1,4}(-[0-9a-z.-]{1,50})?$`)

// Parse reads NAME or NAME@VERSION, and fills in the version that Ordeal is tested with. franz-go
// without a version is the built-in client.
func Parse(text string) (Client, error) {
	given, version, versioned := strings.Cut(strings.ToLower(strings.TrimSpace(text)), "@")
	name := cmp.Or(map[string]string{"kafka-clients": Java, "confluent-kafka": Librdkafka}[given], given)
	if _, known := nearest.Find(name, Names()); !known {
		return "", fmt.Errorf("%s is not a client library; %s", nearest.Quote(given), nearest.Hint(given, Names()))
	}
	tested := map[string]string{Java: "4.3.1", Librdkafka: "2.16.2", Sarama: "1.62.0", KafkaGo: "0.4.51"}[name]
	switch version = strings.TrimPrefix(version, "v"); {
	case !versioned && tested == "":
		return BuiltIn, nil
	case !versioned:
		version = tested
	case name == BuiltIn:
		return "", fmt.Errorf("the built-in client has one version; write %s@VERSION for another", FranzGo)
	case !release.MatchString(version):
		return "", fmt.Errorf("%s is not a version of %s; write all three numbers, such as %s", nearest.Quote(version), name, cmp.Or(tested, "1.22.4"))
	}
	if name != Java && name != Librdkafka {
		version = "v" + version
	}
	return Client(name + "@" + version), nil
}

// UnmarshalText is Parse.
func (c *Client) UnmarshalText(text []byte) (err error) {
	*c, err = Parse(string(text))
	return err
}

// Name is one of Names, or empty.
func (c Client) Name() string {
	name, _, _ := strings.Cut(string(c), "@")
	return name
}

// Version is empty for the built-in client.
func (c Client) Version() string {
	_, version, _ := strings.Cut(string(c), "@")
	return version
}

// Driven says whether the client runs in a child process.
func (c Client) Driven() bool { return c.Version() != "" }
