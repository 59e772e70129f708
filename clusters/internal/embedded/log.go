package embedded

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
)

// logLimit bounds the log in bytes. Later lines are dropped.
const logLimit = 4 << 20

// logBuffer is the embedded cluster's log.
type logBuffer struct {
	mu   sync.Mutex
	text []byte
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
	if len(l.text) < logLimit {
		now := time.Now().UTC().Format("2006-01-02 15:04:05,000")
		l.text = fmt.Appendf(l.text, "[%s] %s\n", now, fmt.Sprintf(format, args...))
	}
}

// Log writes the cluster's log so far.
func (c *Cluster) Log(w io.Writer) error {
	c.log.mu.Lock()
	defer c.log.mu.Unlock()
	_, err := w.Write(c.log.text)
	return err
}
