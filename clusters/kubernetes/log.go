package kubernetes

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"
)

const (
	// keptLogBytes bounds a node's log, whose oldest lines go first.
	keptLogBytes = 32 << 20
	tailLines    = 25
)

// timedLog keeps what a program prints, with the time at which each line arrived. It is safe for concurrent use.
type timedLog struct {
	mu    sync.Mutex
	lines []logLine
	bytes int
}

type logLine struct {
	at time.Time
	// text lacks its newline while the rest is to come.
	text string
}

func (l *timedLog) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for text := range strings.Lines(string(p)) {
		if last := len(l.lines) - 1; last >= 0 && !strings.HasSuffix(l.lines[last].text, "\n") {
			l.lines[last].text += text
		} else {
			l.lines = append(l.lines, logLine{time.Now(), text})
		}
	}
	for l.bytes += len(p); l.bytes > keptLogBytes; l.lines = l.lines[1:] {
		l.bytes -= len(l.lines[0].text)
	}
	return len(p), nil
}

// copy begins each line with its time, as a container runtime does.
func (l *timedLog) copy(since time.Time, w io.Writer) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	out := bufio.NewWriter(w)
	for _, line := range l.lines {
		if !line.at.Before(since) {
			fmt.Fprint(out, line.at.UTC().Format("2006-01-02T15:04:05.000000000Z "), line.text)
		}
	}
	return out.Flush()
}

// tail quotes the last lines, for an error message.
func (l *timedLog) tail() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	text := "The end of its log:"
	for _, line := range l.lines[max(len(l.lines)-tailLines, 0):] {
		text += "\n    " + strings.TrimSuffix(line.text, "\n")
	}
	return text
}
