package drivers

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/internal/util/spelling"
)

// BuiltIn is franz-go inside Ordeal's own process. It needs no driver.
const BuiltIn = "built-in"

// Client is BuiltIn, a library as NAME@VERSION, or the user's own driver as exec:PATH with an absolute
// path. The empty Client has not been chosen, and behaves as BuiltIn.
type Client string

// release keeps a version from being a path, a flag or markup.
var release = regexp.MustCompile(`^\d{1,4}\.\d{1,4}\.\d{1,4}(-[0-9a-z.-]{1,50})?$`)

// Parse reads NAME, NAME@VERSION or exec:PATH. A library without a version gets the tested one. A path
// is resolved against the working directory and must be an executable file, which Parse does not run.
func Parse(text string) (Client, error) {
	text = strings.TrimSpace(text)
	if scheme, path, found := strings.Cut(text, ":"); found && strings.EqualFold(scheme+":", execPrefix) {
		return parseExec(path)
	}
	name, version, versioned := strings.Cut(strings.ToLower(text), "@")
	if !versioned && (name == BuiltIn || slices.Contains(libraries()[BuiltIn].current.Aliases, name)) {
		return BuiltIn, nil
	}
	l, found := findLibrary(name)
	version = strings.TrimPrefix(version, "v")
	switch {
	case !found && strings.Contains(name, "/"):
		return "", fmt.Errorf("%s is not a client library; write exec:PATH for your own", spelling.Quote(text))
	case !found:
		return "", fmt.Errorf("%s is not a client library; %s", spelling.Quote(name), spelling.Hint(name, Names()))
	case l.name == BuiltIn:
		return "", fmt.Errorf("the built-in client has one version; write %s@VERSION for another", l.current.Aliases[0])
	case !versioned:
		version = l.current.Version
	case !release.MatchString(version):
		return "", fmt.Errorf("%s is not a version of %s; write all three numbers, such as %s",
			spelling.Quote(version), l.name, strings.TrimPrefix(l.current.Version, "v"))
	case strings.HasPrefix(l.current.Version, "v"):
		version = "v" + version
	}
	return Client(l.name + "@" + version), nil
}

// UnmarshalText is Parse.
func (c *Client) UnmarshalText(text []byte) (err error) {
	*c, err = Parse(string(text))
	return err
}

// Name is the client without its version.
func (c Client) Name() string {
	if c.IsExec() {
		return string(c)
	}
	name, _, _ := strings.Cut(string(c), "@")
	return name
}

// Version is empty for the built-in client and for the user's own driver.
func (c Client) Version() string { return strings.TrimPrefix(string(c[len(c.Name()):]), "@") }

// Driven says whether the client runs in a child process.
func (c Client) Driven() bool { return c != "" && c.Name() != BuiltIn }

// Manifest returns the client's manifest. Where there is none, nothing is restricted and the defaults are unknown.
func (c Client) Manifest() Manifest {
	if manifest, listed := c.Listed(); listed {
		return manifest
	}
	manifest := Manifest{Title: c.Name(), ReportsOtherVersion: true, Behaviour: unrestricted()}
	if c.IsExec() {
		// Parse and Provide report a bad file, so nothing runs on what is returned for one.
		manifest.Behaviour, _ = readExecManifest(c.Path())
	}
	return manifest
}

// Listed returns the manifest of a client that is among Names. It reads no file, so the same client
// gives the same answer on every machine.
func (c Client) Listed() (Manifest, bool) {
	l, found := findLibrary(cmp.Or(c.Name(), BuiltIn))
	return l.manifest(c.Version()), found
}

// CheckVersion returns an error if the client's version is older than any that its driver builds with.
func (c Client) CheckVersion() error {
	m, listed := c.Listed()
	if !listed || m.Oldest == "" || c.Version() == "" || compareVersions(c.Version(), m.Oldest) >= 0 {
		return nil
	}
	return fmt.Errorf("the driver of %s does not build with %s; choose %s or later, such as %s",
		c.Name(), c.Version(), m.Oldest, m.Version)
}

// Role is what one driver process is: its value is the command that opens the client.
type Role string

// The roles.
const (
	AsProducer Role = "producer"
	AsConsumer Role = "consumer"
	// AsShareConsumer is a member of a share group.
	AsShareConsumer Role = "share-consumer"
)

// Use is a client in a role, with the properties that its driver is given.
type Use struct {
	Client     Client
	Role       Role
	Properties map[string]string
	// Output holds the properties of a consumer's own producer. It is nil if there is none.
	Output map[string]string
}
