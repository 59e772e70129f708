package framework

import (
	"fmt"
	"slices"

	"github.com/ordeal-harness/ordeal/internal/util/properties"
)

// The roles of a client.
const (
	Producer = "producer"
	Consumer = "consumer"
)

const maxClients = 200

// Request names a file, and the role of the clients that are wanted.
type Request struct {
	Path, Role string
	// Profile lists the deployed profiles, with commas between. If it is empty, the file's own choice applies.
	Profile string
	// LookupEnv gives the environment in which placeholders are filled in.
	LookupEnv func(string) (string, bool)
	// ReadFile returns a file's properties. The default reads them from the disk.
	ReadFile func(path string) ([]properties.Property, error)
	Names    Names
	// Bound is what Spring Boot itself made of the file. It overrules the tables. It may be nil.
	Bound *Bound
}

// Names are those of client properties.
type Names struct {
	// Java are the role's in Apache Kafka's client, which every framework uses.
	Java []string
	// Role are the role's in any library, and All those of any role.
	Role, All []string
	// Decisive are those of the role that can decide a verdict.
	Decisive []string
}

// File is what a file says of one role.
type File struct {
	// Clients has at least one. There are more if channels, bindings or prefixes each have their own.
	Clients []*Client
	// Plain says that the file goes to the client as it is, so that its one client has every line.
	Plain bool
	// OnJVM says that it is the file of an application on the JVM, whose own clients are then Java's too.
	OnJVM bool
	// Warnings are about lines that do not do what they seem to. Each begins with its place.
	Warnings []string
	// Rules say how the file was read, where it could have been read otherwise.
	Rules []string
	// OtherProfiles may be deployed in place of the file's own choice. It is empty if the request named some.
	OtherProfiles []string
	// NamesProfile says that the file itself chooses a profile.
	NamesProfile bool
	// Boot holds the keys that Spring Boot binds, and is nil if none of the clients is Boot's own.
	Boot Sources
}

// reader holds the state of one Read.
type reader struct {
	Request
	File
	// lines are those that apply, and a later one overrides an earlier.
	lines []*line
	// syntax is that of the placeholders.
	syntax syntax
	// gaps hold for every client.
	gaps []Gap
	// err is the first error. A method that finds one still returns a usable value.
	err error
}

// Read returns an error for a file that cannot be read, or with which the framework would not start.
func Read(request Request) (*File, error) {
	r := &reader{Request: request}
	if r.ReadFile == nil {
		r.ReadFile = properties.Read
	}
	r.lines = r.load(r.Path)
	switch {
	case r.err != nil:
	case r.Role != Producer && r.Role != Consumer:
		r.readPlain()
	case isSpring(r.lines):
		r.readSpring()
	case isQuarkus(r.lines):
		r.readQuarkus()
	case isMicronaut(r.lines):
		r.readMicronaut()
	case isConnect(r.lines):
		r.readConnect()
	case isStreams(r.lines):
		r.readStreams()
	default:
		r.readWithoutFramework()
	}
	if r.err != nil {
		return nil, r.err
	}
	for _, c := range r.Clients {
		c.Gaps = append(c.Gaps, r.gaps...)
	}
	return &r.File, nil
}

func (r *reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *reader) warn(p properties.Property, format string, args ...any) {
	r.Warnings = appendNew(r.Warnings, p.Errorf(format, args...).Error())
}

func (r *reader) rule(format string, args ...any) {
	r.Rules = appendNew(r.Rules, fmt.Sprintf(format, args...))
}

// limited returns no more names than a file may have clients.
func (r *reader) limited(names []string) []string {
	if len(names) > maxClients {
		r.fail(fmt.Errorf("%s configures more than %d clients, the limit", r.Path, maxClients))
		return names[:1]
	}
	return names
}

// byRole returns one of two values.
func byRole[T any](r *reader, ofProducer, ofConsumer T) T {
	if r.Role == Producer {
		return ofProducer
	}
	return ofConsumer
}

func (r *reader) otherRole() string { return byRole(r, Consumer, Producer) }

func appendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
