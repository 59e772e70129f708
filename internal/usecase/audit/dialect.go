package audit

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/usecase/audit/framework"
	"github.com/ordeal-harness/ordeal/internal/usecase/audit/library"
)

// evidence is what the files show of the library that reads them.
type evidence struct {
	dialect library.Dialect
	// text says what shows it. It is empty if nothing does, or if the user has named the library.
	text string
	// undecided says that the library may as well be librdkafka, and is taken to be Java's.
	undecided bool
}

// strays are librdkafka's names that turn up in Java's files too: a broker's, the Scala consumer's, and plain words.
var strays = []string{
	"message.max.bytes", "socket.send.buffer.bytes", "socket.receive.buffer.bytes", "socket.timeout.ms",
	"auto.commit.enable", "fetch.message.max.bytes", "fetch.wait.max.ms", "debug", "interceptors", "opaque",
}

var (
	javaClass          = regexp.MustCompile(`^[a-z]+(\.[a-z]\w*)+\.[A-Z]\w*`)
	librdkafkaAssignor = regexp.MustCompile(`^(range|roundrobin|cooperative-sticky)\b`)
)

// onlyIn returns the dialect that alone has a property, or "".
func onlyIn(s framework.Setting) library.Dialect {
	inJava, inLibrdkafka := hasName(library.Java, s.Name), hasName(library.Librdkafka, s.Name)
	switch {
	case serializer.MatchString(s.Name) && !javaClass.MatchString(s.From.Value):
		return ""
	case inJava && !inLibrdkafka, s.Name == library.Assignors && javaClass.MatchString(s.From.Value):
		return library.Java
	case inLibrdkafka && !inJava && !slices.Contains(strays, s.Name),
		s.Name == library.Assignors && librdkafkaAssignor.MatchString(s.From.Value):
		return library.Librdkafka
	}
	return ""
}

// evidence returns what the file shows of any of its clients. Java's outweighs librdkafka's, since Java starts with
// names that it does not know, and librdkafka does not.
func (f *file) evidence() (e evidence) {
	if f.source.OnJVM {
		return evidence{dialect: library.Java}
	}
	for _, c := range f.source.Clients {
		if c.Name != "" { // Every framework that Ordeal knows runs on the JVM.
			return evidence{dialect: library.Java}
		}
		for _, s := range c.Settings {
			if d := onlyIn(s); d != "" && d != e.dialect && e.dialect != library.Java {
				e = evidence{dialect: d, text: fmt.Sprintf("%s: %s shows the library to be %s",
					s.From.Place(), s.From.Name, defaultClient(d).Manifest().Title)}
			}
		}
	}
	return e
}

func defaultClient(d library.Dialect) drivers.Client {
	client, _ := drivers.Parse(string(d)) // A dialect is named after a client.
	return client
}

// reader is the library that reads a client's file.
type reader struct {
	client drivers.Client
	// library is the client's manifest. Its Defaults are never nil.
	library drivers.Manifest
	// named says that the user named the library, and versionGiven its version too.
	named, versionGiven bool
	evidence            evidence
}

func newReader(client drivers.Client, e evidence) reader {
	return reader{client: client, library: client.Manifest(), evidence: e}
}

// chooseReader returns the library that is named, or else the one that two files show.
func chooseReader(named string, p, c *file) (reader, error) {
	ofProducer, ofConsumer := p.evidence(), c.evidence()
	e := cmp.Or(ofProducer, ofConsumer, evidence{dialect: library.Java, undecided: true})
	if named == "" {
		if ofConsumer.dialect != "" && ofConsumer.dialect != e.dialect {
			shown := slices.DeleteFunc([]string{ofProducer.text, ofConsumer.text}, isEmpty)
			return reader{}, fmt.Errorf("the producer's file is for %s and the consumer's for %s (%s); "+
				"give --client if one library reads both, or else name one's own, as in --producer %[1]s=FILE",
				e.dialect, ofConsumer.dialect, strings.Join(shown, "; "))
		}
		return newReader(defaultClient(e.dialect), e), nil
	}
	client, err := drivers.Parse(named)
	if err != nil {
		return reader{}, err
	}
	if client.IsExec() || client.Manifest().Defaults == nil {
		return reader{}, errors.New("audit needs a library whose defaults and start-up rules Ordeal knows; " +
			"test your own driver with `ordeal run`")
	}
	r := newReader(client, evidence{dialect: e.dialect})
	r.named, r.versionGiven = true, strings.Contains(named, "@")
	return r, nil
}

// ownReader returns the library of one file among several. That of --client, which is usual, does not read a file that
// shows itself to be the other dialect's.
func ownReader(named, usual string, f *file) (reader, error) {
	if named != "" {
		return chooseReader(named, f, f)
	}
	r, err := chooseReader(usual, f, f)
	dialect, shown := library.Dialect(r.client.Name()), f.evidence().dialect
	if err == nil && shown != "" && shown != dialect && (dialect == library.Java || dialect == library.Librdkafka) {
		return chooseReader("", f, f)
	}
	return r, err
}

// twin returns the model as librdkafka would have it, if files may be its and it would start with them.
func (m *model) twin() *model {
	if !m.ofProducer.evidence.undecided && !m.ofConsumer.evidence.undecided {
		return nil
	}
	in := m.inputs
	for _, r := range []*reader{&in.ofProducer, &in.ofConsumer} {
		if r.evidence.undecided {
			*r = newReader(defaultClient(library.Librdkafka), evidence{dialect: library.Librdkafka})
		}
	}
	twin, err := in.resolve()
	if err != nil {
		return nil
	}
	return twin
}

// errEitherLibrary is for files that have one verdict if they are Java's, and another if they are librdkafka's.
var errEitherLibrary = errors.New("give --client java or --client librdkafka")

// askForLibrary returns errEitherLibrary or, where each file has its own library, how to name that of a role.
func (m *model) askForLibrary(role string) error {
	if !m.ownLibraries {
		return errEitherLibrary
	}
	return fmt.Errorf("give --%s java=%s or --%[1]s librdkafka=%[2]s", role, (*m.fileOf(role)).path)
}

// checkDecided returns an error if the verdict hangs on which library reads the files.
func (m *model) checkDecided(claim history.Claim) error {
	twin := m.twin()
	if twin == nil {
		return nil
	}
	open := func(of model) []string {
		// The risk of an assumed min.insync.replicas, which both have, would hide the difference.
		if m.MinISR == 0 && m.topic.value(minISR) == "" {
			of.minISR = min(of.replicas, 2)
		}
		return of.risks(claim)
	}
	ofJava, ofTwin := open(*m), open(*twin)
	if (len(ofJava) == 0) == (len(ofTwin) == 0) {
		return nil
	}
	undecided := consumer
	if m.ofProducer.evidence.undecided {
		undecided = producer
	}
	list := func(anomalies []string) string { return cmp.Or(strings.Join(anomalies, ", "), "nothing") }
	return fmt.Errorf("the files may be Java's or librdkafka's, whose defaults differ: Java's leave %s open, "+
		"and librdkafka's %s; %w", list(ofJava), list(ofTwin), m.askForLibrary(undecided))
}

// eitherCandidates lists the changes that may help in any library that may read the files.
func (m *model) eitherCandidates(claim history.Claim) []Change {
	all := m.candidates(claim)
	if twin := m.twin(); twin != nil {
		for _, c := range twin.candidates(claim) {
			same := func(other Change) bool { return other.Name == c.Name && other.Value == c.Value }
			if c.Name != "" && !slices.ContainsFunc(all, same) {
				all = append(all, c)
			}
		}
	}
	return all
}

// safeInEither reports whether the settings leave nothing open in any library that may read the files.
func (m *model) safeInEither(claim history.Claim) bool {
	if len(m.risks(claim)) > 0 {
		return false
	}
	twin := m.twin()
	return twin == nil || len(twin.risks(claim)) == 0
}
