package driverproc

import (
	"encoding/base64"
	"errors"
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
	OK       = "ok"
	Error    = "error"
)

// Line is one line of a driver's. Word says which other fields mean something.
type Line struct {
	Word       string
	ID         uint64
	Partitions []int32
	Partition  int32
	Offset     int64
	Key, Value []byte
	Text       string
}

// Err is the error that the line reports, if any.
func (l Line) Err() error {
	if l.Word == Error || l.Word == Failed {
		return errors.New(l.Text)
	}
	return nil
}

// words takes a line apart, and remembers whether a part was wrong.
type words struct {
	rest  string
	wrong bool
}

func (w *words) next() (word string) {
	word, w.rest, _ = strings.Cut(w.rest, " ")
	return word
}

func (w *words) number(least int64, bits int) int64 {
	n, err := strconv.ParseInt(w.next(), 10, bits)
	w.wrong = w.wrong || err != nil || n < least
	return n
}

func (w *words) bytes() []byte {
	word := w.next()
	if word == "-" {
		return nil
	}
	data, err := base64.StdEncoding.DecodeString(word)
	w.wrong = w.wrong || err != nil || word == ""
	return data
}

func parse(text string) (l Line, understood bool) {
	w := words{rest: strings.TrimSpace(text)}
	switch l.Word = w.next(); l.Word {
	case OK:
	case Failed:
		l.ID = uint64(w.number(1, 64))
		fallthrough
	case Ready, Error:
		l.Text, w.rest = w.rest, ""
	case Acked:
		l.ID, l.Partition, l.Offset = uint64(w.number(1, 64)), int32(w.number(-1, 32)), w.number(-1, 64)
	case Assigned, Revoked, Reset:
		for w.rest != "" {
			l.Partitions = append(l.Partitions, int32(w.number(0, 32)))
		}
	case Record:
		l.Partition, l.Offset, l.Key, l.Value = int32(w.number(0, 32)), w.number(0, 64), w.bytes(), w.bytes()
	default:
		return l, false
	}
	return l, !w.wrong && w.rest == ""
}

func encode(data []byte) string {
	if len(data) == 0 {
		return "-"
	}
	return base64.StdEncoding.EncodeToString(data)
}
