package history

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ordeal-harness/ordeal/history/internal/block"
	"github.com/ordeal-harness/ordeal/history/internal/input"
)

// Open opens a history, whose format it tells from the content. A path is a file, "-" for
// standard input, or a folder that holds a file named history or history.*, such as a run folder
// or a test of Jepsen's or Maelstrom's. Several paths must all be output of Kafka's
// VerifiableProducer and VerifiableConsumer, one process each.
func Open(paths ...string) (*Reader, error) {
	if len(paths) == 0 {
		return nil, errors.New("no history was named; give a file, a folder, or - for standard input")
	}
	var all inputs
	for _, path := range paths {
		in, err := openPath(path)
		if err != nil {
			return nil, errors.Join(err, all.close())
		}
		all = append(all, in)
	}
	r, err := newReader(all)
	if err != nil {
		return nil, errors.Join(err, all.close())
	}
	return r, nil
}

// NewReader is Open for one history that r gives. Closing the Reader does not close r.
func NewReader(r io.Reader) (*Reader, error) {
	return newReader(inputs{{raw: r}})
}

func newReader(all inputs) (*Reader, error) {
	for _, in := range all {
		if err := in.detect(); err != nil {
			return nil, in.blame(err)
		}
	}
	r := &Reader{inputs: all}
	var err error
	other := slices.IndexFunc(all, func(in *source) bool { return in.format != formatVerifiable })
	switch in := all[0]; {
	case other < 0:
		r.stored, r.decode = openVerifiable(all)
	case len(all) > 1:
		err = all[other].blame(errors.New("only the output of VerifiableProducer and VerifiableConsumer comes in several files; give this history alone"))
	case in.format == formatNative:
		r.stored, r.decode, err = openNative(in.content)
	case in.format == formatJSONLines:
		r.stored, r.decode, err = openJSONLines(in.content.Lines())
	default:
		r.stored, r.decode = openJepsen(in.content)
	}
	if err != nil {
		return nil, all.blame(err)
	}
	r.header = r.stored
	if r.header.Version == 1 {
		r.header = FromVersion1(r.header)
	}
	r.header = FillMissing(r.header)
	if err := r.header.checkScopes(); err != nil {
		return nil, all.blame(err)
	}
	return r, nil
}

type format int

const (
	formatNative format = iota + 1
	formatJSONLines
	formatJepsen
	formatVerifiable
)

// source is one file or stream of a history.
type source struct {
	name    string // empty for a stream that has none
	raw     io.Reader
	file    *os.File // nil unless Open opened raw
	content *input.Input
	format  format
}

func (s *source) detect() (err error) {
	if s.content, err = input.New(s.raw); err != nil {
		return err
	}
	head, err := s.content.Head()
	if err != nil {
		return err
	}
	text := bytes.TrimSpace(head)
	first, _, _ := bytes.Cut(text, []byte("\n"))
	object := regexp.MustCompile(`^\{\s*"`).Match(text)
	switch {
	case bytes.HasPrefix(head, []byte(block.Signature)):
		s.format = formatNative
	case len(text) == 0 && len(head) < input.HeadSize:
		return errors.New("it is empty, so there is nothing to judge")
	case object && bytes.Contains(first, []byte(`"version"`)):
		s.format = formatJSONLines
	case regexp.MustCompile(`^(\s*;.*\n)*[\s\[(]*(#[\w.$/-]+\s*)?\{[\s,]*:`).Match(text):
		s.format = formatJepsen
	case regexp.MustCompile(verifiableEvent).Match(text):
		s.format = formatVerifiable
	case object:
		s.format = formatJSONLines
	case bytes.IndexByte(first, 0) >= 0 || !utf8.Valid(first) && len(first) < len(text):
		return errors.New("it is no history that Ordeal reads: it is not text in UTF-8, or in UTF-16 with a " +
			"byte order mark; if it is text, save it as UTF-8")
	default:
		return fmt.Errorf("it begins %q, and is no history that Ordeal reads: its own, JSON Lines, "+
			"Jepsen's or Maelstrom's history.edn, or the output of Kafka's verifiable clients", clipTo(first, 24))
	}
	return nil
}

func (s *source) blame(err error) error {
	if err == nil || s.name == "" {
		return err
	}
	return fmt.Errorf("%s: %w", s.name, err)
}

func openPath(path string) (*source, error) {
	if path == "-" {
		return &source{name: "standard input", raw: os.Stdin}, nil
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		if path, err = findHistory(path); err != nil {
			return nil, err
		}
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	return &source{name: path, raw: file, file: file}, nil
}

// findHistory picks a folder's history. An export may lie beside the file that it was made from,
// and Jepsen leaves history.txt beside history.edn, so the original formats come first.
func findHistory(folder string) (string, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return "", err
	}
	var names []string
	for _, entry := range entries {
		if !entry.IsDir() && strings.HasPrefix(entry.Name(), "history") {
			names = append(names, entry.Name())
		}
	}
	for _, plain := range []string{"history.ordeal", "history.edn", "history.jsonl"} {
		for _, name := range []string{plain, plain + ".gz", plain + ".zst"} {
			if slices.Contains(names, name) {
				return filepath.Join(folder, name), nil
			}
		}
	}
	switch len(names) {
	case 0:
		return "", fmt.Errorf("%s holds no history.ordeal, history.edn or other history*; name one run's folder, or the files", folder)
	case 1:
		return filepath.Join(folder, names[0]), nil
	}
	return "", fmt.Errorf("%s holds several histories (%s); name the one to read", folder, strings.Join(names, ", "))
}

// inputs are the sources of one history.
type inputs []*source

func (all inputs) admit(events int64) error {
	contents := make([]*input.Input, len(all))
	for i, in := range all {
		contents[i] = in.content
	}
	return input.Admit(events, contents...)
}

func (all inputs) cut() bool {
	return slices.ContainsFunc(all, func(in *source) bool { return in.content.Cut() })
}

// blame names the source of an error, if there is only one. Among several, the decoder does.
func (all inputs) blame(err error) error {
	if len(all) > 1 {
		return err
	}
	return all[0].blame(err)
}

func (all inputs) close() error {
	var err error
	for _, in := range all {
		if in.file != nil {
			err = errors.Join(err, in.file.Close())
		}
	}
	return err
}
