package protocol

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/internal/util/child"
)

// answerTimeout bounds an inspector's start, and each of its answers.
const answerTimeout = time.Minute

// Question asks what a library makes of a client's properties.
type Question struct {
	Role drivers.Role
	// Properties are set in order.
	Properties []Property
}

// Property is one of a Question. Its Name has no white space.
type Property struct {
	Name, Value string
	// Withheld says that the library is only to say whether it has the name.
	Withheld bool
}

// String returns the command that asks the question.
func (q Question) String() string {
	words := []string{"inspect", string(q.Role)}
	for _, p := range q.Properties {
		value := encode([]byte(p.Value))
		if p.Withheld {
			value = "?"
		}
		words = append(words, p.Name, value)
	}
	return strings.Join(words, " ")
}

// Answer is what a library made of a Question, in its own names and words.
type Answer struct {
	// Settings are those of the client that started, with its defaults.
	Settings map[string]string
	// Ignored lists the names that have no meaning to the client.
	Ignored []string
	// Refusal says why the client did not start, if it did not.
	Refusal string
}

// Inspector is a running program that answers questions about one version of a library.
type Inspector struct {
	client  drivers.Client
	process *Process
}

// StartInspector starts a client's inspector. It builds the driver unless the cache has it, and tells note first.
func StartInspector(ctx context.Context, client drivers.Client, note func(string)) (*Inspector, error) {
	command, err := drivers.ProvideInspector(ctx, client, note)
	if err != nil {
		return nil, err
	}
	process, err := Start(ctx, command, &child.Log{})
	if err != nil {
		return nil, fmt.Errorf("start the inspector of %s: %w", client, err)
	}
	i := &Inspector{client: client, process: process}
	if err := process.AwaitReady(client, answerTimeout); err != nil {
		defer i.Close()
		return nil, i.failed(err)
	}
	return i, nil
}

// Inspect has the library start a client and close it. The client is given no address but the inspector's own.
func (i *Inspector) Inspect(q Question) (Answer, error) { return i.ask(q.String()) }

// Define returns the library's description of each of a role's properties, as fields with tabs between.
func (i *Inspector) Define(role drivers.Role) (map[string]string, error) {
	answer, err := i.ask("define " + string(role))
	return answer.Settings, err
}

// Close ends the program.
func (i *Inspector) Close() { i.process.Close() }

func (i *Inspector) ask(command string) (Answer, error) {
	i.process.SetDeadline(time.Now().Add(answerTimeout))
	i.process.Send(command)
	answer := Answer{Settings: map[string]string{}}
	for {
		line, err := i.process.Receive(Setting, Ignored, OK, Error)
		switch {
		case err != nil:
			return Answer{}, i.failed(err)
		case line.Word == Setting:
			answer.Settings[line.Text] = string(line.Value)
		case line.Word == Ignored:
			answer.Ignored = append(answer.Ignored, line.Text)
		case line.Word == Error:
			return Answer{Refusal: line.Text}, nil
		default:
			return answer, nil
		}
	}
}

func (i *Inspector) failed(cause error) error {
	return fmt.Errorf("the inspector of %s %w", i.client, i.process.Abort(cause))
}
