package protocol

import (
	"encoding/base64"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// The first words of a driver's lines.
const (
	Ready    = "ready"
	Acked    = "acked"
	Failed   = "failed"
	Assigned = "assigned"
	Revoked  = "revoked"
	Reset    = "reset"
	Record   = "record"
	Setting  = "setting"
	Ignored  = "ignored"
	OK       = "ok"
	Aborted  = "aborted"
	Error    = "error"
)

// Fatal is the first word of the text with which a poll fails for good.
const Fatal = "fatal:"

// Line is one line from a driver. Word says which other fields are set.
type Line struct {
	Word       string
	ID         uint64
	Partitions []int32
	Partition  int32
	Offset     int64
	Key, Value []byte
	// Text is a message, or a property's name.
	Text string
}

// Err is the error that the line reports, if any.
func (l Line) Err() error {
	if l.Word == Error || l.Word == Failed {
		return errors.New(l.Text)
	}
	return nil
}

// SendCommand returns the command that sends a record.
func SendCommand(id uint64, key, value []byte) string {
	return fmt.Sprintf("send %d %s %s", id, encode(key), encode(value))
}

func encode(data []byte) string {
	if len(data) == 0 {
		return "-"
	}
	return base64.StdEncoding.EncodeToString(data)
}

// words takes a line apart, and remembers whether a part was invalid.
type words struct {
	rest    string
	invalid bool
}

func (w *words) next() (word string) {
	word, w.rest, _ = strings.Cut(w.rest, " ")
	return word
}

func (w *words) remainder() string {
	text := w.rest
	w.rest = ""
	return text
}

func (w *words) number(least int64, bits int) int64 {
	n, err := strconv.ParseInt(w.next(), 10, bits)
	w.invalid = w.invalid || err != nil || n < least
	return n
}

func (w *words) bytes() []byte {
	word := w.next()
	if word == "-" {
		return nil
	}
	data, err := base64.StdEncoding.DecodeString(word)
	w.invalid = w.invalid || err != nil || word == ""
	return data
}

func parse(text string) (l Line, valid bool) {
	w := words{rest: strings.TrimSpace(text)}
	l.Word = w.next()
	switch l.Word {
	case OK:
	case Ready, Aborted, Error:
		l.Text = w.remainder()
	case Ignored:
		l.Text = w.next()
	case Setting:
		l.Text = w.next()
		l.Value = w.bytes()
	case Failed:
		l.ID = uint64(w.number(1, 64))
		l.Text = w.remainder()
	case Acked:
		l.ID = uint64(w.number(1, 64))
		l.Partition = int32(w.number(-1, 32))
		l.Offset = w.number(-1, 64)
	case Assigned, Revoked, Reset:
		for w.rest != "" {
			l.Partitions = append(l.Partitions, int32(w.number(0, 32)))
		}
	case Record:
		l.Partition = int32(w.number(0, 32))
		l.Offset = w.number(0, 64)
		l.Key = w.bytes()
		l.Value = w.bytes()
	default:
		return l, false
	}
	return l, !w.invalid && w.rest == ""
}
