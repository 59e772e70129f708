package embedded

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
)

// logLimit bounds the log in bytes. The oldest lines are dropped.
const logLimit = 4 << 20

// logBuffer is the embedded cluster's log.
type logBuffer struct {
	mu    sync.Mutex
	lines []logLine
	size  int
}

type logLine struct {
	at   time.Time
	text string
}

// Logf takes kfake's own lines.
func (l *logBuffer) Logf(level kfake.LogLevel, format string, args ...any) {
	if level <= kfake.LogLevelInfo {
		l.printf(format, args...)
	}
}

func (l *logBuffer) printf(format string, args ...any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	line := logLine{time.Now(), fmt.Sprintf(format, args...)}
	l.lines = append(l.lines, line)
	l.size += len(line.text)
	for l.size > logLimit {
		l.size -= len(l.lines[0].text)
		l.lines = l.lines[1:]
	}
}

// Log writes what the cluster has logged since a time.
func (c *Cluster) Log(since time.Time, w io.Writer) error {
	var text []byte
	c.log.mu.Lock()
	for _, line := range c.log.lines {
		if !line.at.Before(since) {
			text = fmt.Appendf(text, "[%s] %s\n", line.at.UTC().Format("2006-01-02 15:04:05,000"), line.text)
		}
	}
	c.log.mu.Unlock()
	_, err := w.Write(text)
	return err
}
