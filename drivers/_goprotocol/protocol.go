// Package protocol is a Go driver's side of the line protocol that docs/clients.md describes.
package protocol

import (
	"encoding/base64"
	"errors"
	"fmt"
	"log"
	"os"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"
	"time"
)

// PollTimeout is how long a poll waits for its first record.
const PollTimeout = 50 * time.Millisecond

// Producer is a library's producer. It ends each send with a call of Ended.
type Producer interface {
	Send(id string, key, value []byte)
	Begin() error
	End(commit bool) error
}

// Consumer is a library's group member. It reports what it gets through Assigned, Revoked and Record.
type Consumer interface {
	Poll() error
	Commit(next map[int32]int64) error
	Close() error
}

// Seeker is a Consumer whose position can be moved.
type Seeker interface {
	SeekTo(partition int32, offset int64) error
}

// Transactor is a Consumer that commits its offsets in the transactions of its output. After an
// abort, it hands out that transaction's records again.
type Transactor interface {
	Consumer
	Send(id string, key, value []byte)
	Begin() error
	// CommitTransaction returns an Aborted if the transaction certainly did not commit, and has ended.
	CommitTransaction(next map[int32]int64) error
	AbortTransaction() error
}

// Aborted is why a transaction was aborted in place of its commit.
type Aborted string

func (a Aborted) Error() string { return string(a) }

// Settings holds what `set` lines gave. A property that is absent keeps the library's default.
type Settings map[string]string

// Int returns a property, or otherwise.
func (s Settings) Int(name string, otherwise int) int {
	if n, err := strconv.Atoi(s[name]); err == nil {
		return n
	}
	return otherwise
}

// Millis returns a property that counts milliseconds, or otherwise.
func (s Settings) Millis(name string, otherwise time.Duration) time.Duration {
	return time.Duration(s.Int(name, int(otherwise.Milliseconds()))) * time.Millisecond
}

// Servers returns the addresses to bootstrap from.
func (s Settings) Servers() []string { return strings.Split(s["bootstrap.servers"], ",") }

// say writes a line in one call, which os.File keeps apart from those of other goroutines.
func say(words ...any) {
	_, _ = os.Stdout.WriteString(strings.ReplaceAll(strings.TrimSpace(fmt.Sprintln(words...)), "\n", " ") + "\n")
}

// underWay holds the ids of the sends that have not ended.
var underWay sync.Map

// Ended reports how a send ended. The offset is -1 if no broker gave one. If a library gives a send
// several outcomes, the first counts, as it would for an application.
func Ended(id string, partition int32, offset int64, err error) {
	if _, first := underWay.LoadAndDelete(id); !first {
		log.Printf("the library ended send %s again, with the error %v", id, err)
	} else if err != nil {
		say("failed", id, err)
	} else {
		say("acked", id, partition, offset)
	}
}

// Assigned reports partitions whose position is new.
func Assigned(partitions ...int32) { say("assigned", strings.Trim(fmt.Sprint(partitions), "[]")) }

// Revoked reports partitions that the member no longer has.
func Revoked(partitions ...int32) { say("revoked", strings.Trim(fmt.Sprint(partitions), "[]")) }

// Reset reports that the library has met OFFSET_OUT_OF_RANGE in a partition, and moves its position.
func Reset(partition any) { say("reset", partition) }

// Record reports a record that the library returned.
func Record(partition int32, offset int64, key, value []byte) {
	say("record", partition, offset, encode(key), encode(value))
}

func encode(data []byte) string {
	if len(data) == 0 {
		return "-"
	}
	return base64.StdEncoding.EncodeToString(data)
}

func decode(word string) []byte {
	if word == "-" {
		return nil
	}
	return must(base64.StdEncoding.DecodeString(word))
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func answer(err error) {
	var aborted Aborted
	switch {
	case errors.As(err, &aborted):
		say("aborted", aborted)
	case err != nil:
		say("error", err)
	default:
		say("ok")
	}
}

// version returns that of the module whose path ends with library.
func version(library string) string {
	if info, found := debug.ReadBuildInfo(); found {
		for _, module := range info.Deps {
			if strings.HasSuffix(module.Path, "/"+library) {
				return module.Version
			}
		}
	}
	return "unknown"
}
