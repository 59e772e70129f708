package reports

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"strings"
)

type junitSuites struct {
	XMLName  xml.Name   `xml:"testsuites"`
	Tests    int        `xml:"tests,attr"`
	Failures int        `xml:"failures,attr"`
	Errors   int        `xml:"errors,attr"`
	Time     string     `xml:"time,attr"`
	Suite    junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Time     string      `xml:"time,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string     `xml:"name,attr"`
	Class   string     `xml:"classname,attr"`
	Time    string     `xml:"time,attr"`
	Skipped *junitNote `xml:"skipped"`
	Error   *junitNote `xml:"error"`
	Failure *junitNote `xml:"failure"`
	Out     string     `xml:"system-out,omitempty"`
}

type junitNote struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// writeJUnit makes a test case of each entry. A case succeeds if its run ended as expected, even
// in a violation; an inconclusive run that was meant to conclude is a failure.
func writeJUnit(w io.Writer, v suiteView) error {
	suite := junitSuite{Name: "ordeal", Tests: len(v.Entries)}
	seconds := 0.0
	repeats := map[[2]string]int{}
	for _, e := range v.Entries {
		// CI servers tell cases apart by class and name, and read a dot in a class as a package.
		c := junitCase{Name: e.Name, Class: "ordeal", Time: fmt.Sprintf("%.3f", e.seconds)}
		if e.Kafka != "" {
			c.Class += ".kafka-" + strings.ReplaceAll(e.Kafka, ".", "_")
		}
		repeats[[2]string{c.Class, e.Name}]++
		if repeats[[2]string{c.Class, e.Name}] > 1 {
			c.Name += fmt.Sprintf(" (run %d)", repeats[[2]string{c.Class, e.Name}])
		}
		text := junitText(e)
		message := e.Badge.Word
		if len(e.Detail) > 0 {
			message = e.Detail[0]
		}
		switch e.outcome {
		case skipped:
			suite.Skipped++
			c.Skipped = &junitNote{Message: cmp.Or(strings.Join(e.Detail, " "), message)}
		case errored, missing, notRun:
			suite.Errors++
			c.Error = &junitNote{message, e.Badge.Word, text}
		case unexpected, inconclusive:
			suite.Failures++
			c.Failure = &junitNote{message, e.Badge.Word, text}
		default:
			c.Out = text
		}
		seconds += e.seconds
		suite.Cases = append(suite.Cases, c)
	}
	suite.Time = fmt.Sprintf("%.3f", seconds)
	doc, err := xml.MarshalIndent(junitSuites{
		Tests: suite.Tests, Failures: suite.Failures, Errors: suite.Errors, Time: suite.Time, Suite: suite,
	}, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, doc)
	return err
}

func junitText(e entryView) string {
	var s screen
	s.line(e.Name + ": " + e.Badge.Word)
	s.field("expected", e.Expected)
	s.field("got", e.Got)
	s.field("detail", e.Detail...)
	if e.run != nil {
		s.run(*e.run)
	}
	s.field("folder", escape(e.dir))
	return s.text.String()
}
