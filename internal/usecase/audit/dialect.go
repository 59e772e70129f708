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

// chooseClient returns the client that is named, or else the one that the files show.
func chooseClient(named string, p, c *file) (drivers.Client, evidence, error) {
	ofProducer, ofConsumer := p.evidence(), c.evidence()
	e := cmp.Or(ofProducer, ofConsumer, evidence{dialect: library.Java, undecided: true})
	if named == "" {
		if ofConsumer.dialect != "" && ofConsumer.dialect != e.dialect {
			shown := slices.DeleteFunc([]string{ofProducer.text, ofConsumer.text}, isEmpty)
			return "", e, fmt.Errorf("the producer's file is for %s and the consumer's for %s (%s); an audit runs one "+
				"library, so give --client, or audit each beside a file of its own library",
				e.dialect, ofConsumer.dialect, strings.Join(shown, "; "))
		}
		return defaultClient(e.dialect), e, nil
	}
	client, err := drivers.Parse(named)
	if err == nil && (client.IsExec() || client.Manifest().Defaults == nil) {
		err = errors.New("audit needs a library whose defaults and start-up rules Ordeal knows; " +
			"test your own driver with `ordeal run`")
	}
	return client, evidence{dialect: e.dialect}, err
}

// twin returns the model as librdkafka would have it, if the files may be its and it would start with them.
func (m *model) twin() *model {
	if !m.evidence.undecided {
		return nil
	}
	in := m.inputs
	in.client = defaultClient(library.Librdkafka)
	in.library, in.evidence = in.client.Manifest(), evidence{dialect: library.Librdkafka}
	twin, err := in.resolve()
	if err != nil {
		return nil
	}
	return twin
}

// errEitherLibrary is for files that have one verdict if they are Java's, and another if they are librdkafka's.
var errEitherLibrary = errors.New("give --client java or --client librdkafka")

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
	list := func(anomalies []string) string { return cmp.Or(strings.Join(anomalies, ", "), "nothing") }
	return fmt.Errorf("the files may be Java's or librdkafka's, whose defaults differ: Java's leave %s open, "+
		"and librdkafka's %s; %w", list(ofJava), list(ofTwin), errEitherLibrary)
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
