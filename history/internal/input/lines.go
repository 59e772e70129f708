package input

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
)

// MaxLine is the length of the longest line, or of the longest operation that spans lines.
const MaxLine = 32 << 20

// Lines reads an input's lines that are not blank.
type Lines struct {
	// Number counts the last line from 1.
	Number int
	// Unended says that the input ends in the last line, with no line feed.
	Unended bool

	in   *Input
	long []byte
}

// Lines returns the rest of the input as lines.
func (in *Input) Lines() *Lines { return &Lines{in: in} }

// Next returns the next line without the white space around it, or io.EOF. The line is valid
// until the next call.
func (l *Lines) Next() ([]byte, error) {
	for {
		l.Number++
		line, err := l.in.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			line, err = l.finishLong(line)
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		line = bytes.TrimSpace(line)
		if len(line) > 0 {
			l.Unended = err != nil
			return line, nil
		}
		if err != nil {
			return nil, io.EOF
		}
	}
}

func (l *Lines) finishLong(start []byte) ([]byte, error) {
	l.long = append(l.long[:0], start...)
	for {
		more, err := l.in.ReadSlice('\n')
		l.long = append(l.long, more...)
		if len(l.long) > MaxLine {
			return nil, fmt.Errorf("line %d is longer than the limit of %d MiB", l.Number, MaxLine>>20)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return l.long, err
		}
	}
}
