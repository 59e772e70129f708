package child

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
)

const (
	maxLog  = 4 << 20
	maxTail = 2000
)

// Log takes what a program prints. It saves the first 4 MiB in a file, and remembers the end.
type Log struct {
	// Path is the file, which is appended to, and made when there is something to save.
	Path string

	mu   sync.Mutex
	tail []byte
}

// Write never fails: a log that cannot be saved is no reason to stop the program.
func (l *Log) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.tail = append(l.tail, p...)
	l.tail = l.tail[max(len(l.tail)-maxTail, 0):]
	if info, err := os.Stat(l.Path); l.Path == "" || err == nil && info.Size() > maxLog {
		return len(p), nil
	}
	_ = os.MkdirAll(filepath.Dir(l.Path), 0o777)
	if file, err := os.OpenFile(l.Path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666); err == nil {
		_, _ = file.Write(p)
		_ = file.Close()
	}
	return len(p), nil
}

// Tail quotes the end of the log, for an error message.
func (l *Log) Tail() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	text := strings.TrimSpace(strings.ToValidUTF8(string(l.tail), "?"))
	if text == "" {
		return "It printed nothing."
	}
	return "The end of what it printed:\n    " + strings.ReplaceAll(text, "\n", "\n    ")
}
