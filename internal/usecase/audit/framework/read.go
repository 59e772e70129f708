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
	// partName is that of the part that it reads, if it reads only one.
	partName string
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
	if r.err != nil {
		return nil, r.err
	}
	if r.readParts(r.parts()) {
		r.noteEmbeddedSettings()
		r.spreadGaps()
	} else {
		all := slices.Clone(r.lines)
		r.read()
		r.readWithoutMarkedLine(all)
	}
	if r.err != nil {
		return nil, r.err
	}
	return &r.File, nil
}

// read finds the clients of one program.
func (r *reader) read() {
	switch {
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
	for _, c := range r.Clients {
		c.checkGroup()
	}
	r.spreadGaps()
}

func (r *reader) spreadGaps() {
	for _, c := range r.Clients {
		c.Gaps = appendNew(c.Gaps, r.gaps...)
	}
}

// readWithoutMarkedLine adds the clients that Java would have if a byte-order mark hides the first line from it. That
// depends on how the service loads the file. Spring's relaxed binding passes over the mark.
func (r *reader) readWithoutMarkedLine(all []*line) {
	at := slices.IndexFunc(all, func(l *line) bool { return l.AfterBOM })
	if at < 0 || !all[at].read || r.Role != Producer && r.Role != Consumer || isSpring(all) {
		return
	}
	marked := all[at]
	other := r.readPart(part{lines: slices.Delete(all, at, at+1)})
	if other.err != nil || other.Plain != r.Plain {
		return
	}
	for _, c := range other.Clients {
		c.IfJava = true
		c.Rules = append(c.Rules, fmt.Sprintf("%s is judged as having no effect: a byte-order mark precedes it, "+
			"which Java's Properties.load takes for part of its name; save the file without one", marked.Place()))
		r.Clients = append(r.Clients, c)
	}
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

func appendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
