package child

import (
	"io"
	"os"
	"time"
)

// Output is a pipe from a program, and from all that the program starts, to a writer. Unlike that of os/exec, it stays
// open when the program exits.
type Output struct {
	// File is for the program's stdout and stderr.
	File   *os.File
	reader *os.File
	// copied is closed when nothing more will be written to the writer.
	copied chan struct{}
}

// NewOutput copies to a writer until Close.
func NewOutput(to io.Writer) (*Output, error) {
	p, err := newPipe()
	if err != nil {
		return nil, err
	}
	o := &Output{File: p.writer, reader: p.reader, copied: make(chan struct{})}
	go func() {
		defer close(o.copied)
		_, _ = io.Copy(to, p.reader) // it ends with the pipe
	}()
	return o, nil
}

// Close copies what is left. It waits a second at most for a process that keeps the pipe open.
func (o *Output) Close() {
	closeAll(o.File)
	_ = o.reader.SetReadDeadline(time.Now().Add(time.Second)) // a second Close finds it closed
	<-o.copied
	closeAll(o.reader)
}
