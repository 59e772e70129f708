package history

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/ordeal-harness/ordeal/history/internal/block"
	"github.com/ordeal-harness/ordeal/history/internal/input"
)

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
			"Jepsen's or Maelstrom's history.edn, or the output of Kafka's verifiable clients", input.ClipTo(first, 24))
	}
	return nil
}

func (s *source) wrap(err error) error {
	if err == nil || s.name == "" {
		return err
	}
	return fmt.Errorf("%s: %w", s.name, err)
}

// inputs are the sources of one history.
type inputs []*source

func (all inputs) checkSize(events int64) error {
	contents := make([]*input.Input, len(all))
	for i, in := range all {
		contents[i] = in.content
	}
	return input.CheckEvents(events, contents...)
}

func (all inputs) cut() bool {
	return slices.ContainsFunc(all, func(in *source) bool { return in.content.Cut() })
}

// wrap adds the source's name to an error, if there is only one. Among several, the decoder does.
func (all inputs) wrap(err error) error {
	if len(all) > 1 {
		return err
	}
	return all[0].wrap(err)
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
