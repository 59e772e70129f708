package codec

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/ordeal-harness/ordeal/internal/util/child"
	"github.com/ordeal-harness/ordeal/internal/util/spelling"
)

const (
	// answerTimeout allows for the start of a JVM.
	answerTimeout = time.Minute
	maxAnswer     = 16 << 20
)

// ErrRefused marks the command's answer that one value cannot be converted. After any other error it is of no use.
var ErrRefused = errors.New("the codec says")

// Codec is safe for concurrent use.
type Codec struct {
	process  *child.Process
	log      *child.Log
	requests *os.File
	answers  *os.File

	mu     sync.Mutex
	lines  *bufio.Scanner
	broken error
}

type message struct {
	Op    string          `json:"op,omitempty"`
	Topic string          `json:"topic,omitempty"`
	Value json.RawMessage `json:"value,omitempty"`
	Bytes []byte          `json:"bytes,omitzero"`
	Error string          `json:"error,omitempty"`
}

// Start starts the command, whose error stream goes to log. It runs until Close.
func Start(argv, env []string, log *child.Log) (*Codec, error) {
	stdin, requests, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer stdin.Close()
	answers, stdout, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, requests.Close())
	}
	defer stdout.Close()
	process, err := child.Start(context.Background(), argv, env, stdin, stdout, log)
	if err != nil {
		err = fmt.Errorf("the codec did not start: %s", log.Secrets.Mask(err.Error()))
		return nil, errors.Join(err, requests.Close(), answers.Close())
	}
	c := &Codec{process: process, log: log, requests: requests, answers: answers, lines: bufio.NewScanner(answers)}
	c.lines.Buffer(nil, maxAnswer)
	return c, nil
}

// Close ends the command.
func (c *Codec) Close() {
	c.process.Kill()
	c.process.Wait()
	c.log.Flush()
	_ = c.requests.Close()
	_ = c.answers.Close()
}

// Encode returns the bytes of a JSON value.
func (c *Codec) Encode(topic string, value []byte) ([]byte, error) {
	answer, err := c.ask(message{Op: "encode", Topic: topic, Value: value})
	return answer.Bytes, err
}

// Decode returns the JSON of a value's bytes.
func (c *Codec) Decode(topic string, value []byte) ([]byte, error) {
	answer, err := c.ask(message{Op: "decode", Topic: topic, Bytes: value})
	return answer.Value, err
}

func (c *Codec) ask(request message) (message, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.broken != nil {
		return message{}, c.broken
	}
	answer, err := c.exchange(request)
	if err != nil {
		c.process.Kill()
		c.process.Wait() // for the last that it printed
		c.broken = fmt.Errorf("the codec %w. %s", err, c.log.Tail())
		return message{}, c.broken
	}
	if answer.Error != "" {
		return message{}, fmt.Errorf("%w: %s", ErrRefused, c.log.Secrets.Mask(answer.Error))
	}
	return answer, nil
}

// exchange returns an error that can follow "the codec".
func (c *Codec) exchange(request message) (answer message, err error) {
	deadline := time.Now().Add(answerTimeout)
	err = errors.Join(c.requests.SetDeadline(deadline), c.answers.SetDeadline(deadline))
	if err == nil {
		err = json.NewEncoder(c.requests).Encode(request)
	}
	if err == nil && !c.lines.Scan() {
		err = errors.Join(c.lines.Err(), io.EOF)
	}
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return answer, fmt.Errorf("did not answer in %s: it must flush its output after each line", answerTimeout)
	case errors.Is(err, bufio.ErrTooLong):
		return answer, fmt.Errorf("answered with a line of over %d MiB", maxAnswer>>20)
	case err != nil:
		return answer, fmt.Errorf("ended before it answered a request to %s", request.Op)
	}
	err = json.Unmarshal(c.lines.Bytes(), &answer)
	want := `{"value": JSON}`
	complete := answer.Value != nil
	if request.Op == "encode" {
		want = `{"bytes": "BASE64"}`
		complete = answer.Bytes != nil
	}
	if err != nil || !complete && answer.Error == "" {
		line := spelling.Quote(c.log.Secrets.Mask(c.lines.Text()))
		return answer, fmt.Errorf("answered a request to %s with %s, and not with %s", request.Op, line, want)
	}
	return answer, nil
}
