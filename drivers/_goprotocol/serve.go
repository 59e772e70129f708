package protocol

import (
	"bufio"
	"log"
	"os"
	"strconv"
	"strings"
)

// Library opens the clients of one library.
type Library struct {
	// Name is the last element of its module path.
	Name        string
	NewProducer func(s Settings, topic string) (Producer, error)
	NewConsumer func(s Settings, topic string) (Consumer, error)
	// NewTransactor is needed only if the manifest supports transactional-commit.
	NewTransactor func(s Settings, topic string, output Output) (Transactor, error)
}

// Output describes a consumer's own producer.
type Output struct {
	Settings Settings
	Topic    string
}

type server struct {
	Library
	settings Settings
	// pending is a transactional output, which is opened together with its consumer.
	pending *Output

	producer   Producer
	consumer   Consumer
	transactor Transactor
}

// Serve runs the commands on standard input until it ends.
func Serve(library Library) {
	s := server{Library: library, settings: Settings{}}
	lines := bufio.NewScanner(os.Stdin)
	lines.Buffer(nil, 4<<20)
	say("ready", version(library.Name))
	for lines.Scan() {
		words := strings.Fields(lines.Text())
		switch {
		case s.transactor != nil && s.transact(words):
		case s.producer != nil && s.consumer != nil && words[0] != "send":
			go s.execute(words) // a pool's sends must not wait for a poll or a commit
		default:
			s.execute(words)
		}
	}
}

func (s *server) execute(words []string) {
	switch words[0] {
	case "set":
		s.settings[words[1]] = words[2]
	case "producer":
		s.producer = must(s.NewProducer(s.settings, words[1]))
	case "output":
		s.openOutput(words[1])
	case "consumer":
		s.openConsumer(words[1])
	case "send":
		send(s.producer.Send, words)
	case "begin":
		answer(s.producer.Begin())
	case "end":
		answer(s.producer.End(words[1] == "commit"))
	case "poll":
		answer(s.consumer.Poll())
	case "commit":
		answer(s.consumer.Commit(offsets(words[1:])))
	case "seek":
		answer(s.consumer.(Seeker).SeekTo(pair(words[1:])))
	case "close":
		answer(s.consumer.Close())
	default:
		log.Fatalf("unknown command %q", words[0])
	}
}

// transact runs a command if it is one that a Transactor has its own way of doing.
func (s *server) transact(words []string) (done bool) {
	switch {
	case words[0] == "send":
		send(s.transactor.Send, words)
	case words[0] == "begin":
		answer(s.transactor.Begin())
	case words[0] == "end" && words[1] == "commit":
		answer(s.transactor.CommitTransaction(offsets(words[2:])))
	case words[0] == "end":
		answer(s.transactor.AbortTransaction())
	default:
		return false
	}
	return true
}

func (s *server) openOutput(topic string) {
	if s.settings["transactional.id"] == "" {
		s.producer = must(s.NewProducer(s.settings, topic))
	} else {
		s.pending = &Output{s.settings, topic}
	}
	s.settings = Settings{}
}

func (s *server) openConsumer(topic string) {
	if s.pending == nil {
		s.consumer = must(s.NewConsumer(s.settings, topic))
		return
	}
	s.transactor = must(s.NewTransactor(s.settings, topic, *s.pending))
	s.consumer = s.transactor
}

func send(to func(id string, key, value []byte), words []string) {
	underWay.Store(words[1], true)
	to(words[1], decode(words[2]), decode(words[3]))
}

func pair(words []string) (partition int32, offset int64) {
	return int32(must(strconv.Atoi(words[0]))), must(strconv.ParseInt(words[1], 10, 64))
}

func offsets(words []string) map[int32]int64 {
	next := map[int32]int64{}
	for ; len(words) >= 2; words = words[2:] {
		partition, offset := pair(words)
		next[partition] = offset
	}
	return next
}
