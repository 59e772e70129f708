package embedded

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
)

// journalLimit bounds the log in bytes. Later lines are dropped.
const journalLimit = 4 << 20

// journal is the embedded cluster's log.
type journal struct {
	lock sync.Mutex
	text []byte
}

// Logf takes kfake's own lines.
func (j *journal) Logf(level kfake.LogLevel, format string, args ...any) {
	if level <= kfake.LogLevelInfo {
		j.note(format, args...)
	}
}

func (j *journal) note(format string, args ...any) {
	j.lock.Lock()
	defer j.lock.Unlock()
	if len(j.text) < journalLimit {
		j.text = fmt.Appendf(j.text, "[%s] %s\n", time.Now().UTC().Format("2006-01-02 15:04:05,000"), fmt.Sprintf(format, args...))
	}
}

// Log writes the log so far.
func (j *journal) Log(w io.Writer) error {
	j.lock.Lock()
	defer j.lock.Unlock()
	_, err := w.Write(j.text)
	return err
}
