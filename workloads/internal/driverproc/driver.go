package driverproc

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/drivers/protocol"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
)

const (
	readyTimeout = time.Minute
	// pollTimeout bounds a poll of the user's own driver. It is shorter than the wait for a stall, so
	// that a driver that hangs is reported as that, and not as a group that Kafka left stuck.
	pollTimeout = 45 * time.Second
	// exitTimeout is how long a driver gets to close its client, when it is asked to.
	exitTimeout = 2 * time.Second
)

// Driver is one child process, which ends with its lifetime.
type Driver struct {
	name     string
	process  *protocol.Process
	lifetime *environment.Lifetime
	failRun  func(error)
	// boundsPolls says that pollTimeout applies.
	boundsPolls bool
	// exiting says that the end of the process is no failure.
	exiting atomic.Bool

	mu              sync.Mutex
	polling, frozen bool
}

// Start starts a client's driver, and has it open its client with a command such as "producer TOPIC".
func Start(
	env *environment.Environment, lifetime *environment.Lifetime,
	client drivers.Client, label, open string, properties map[string]string,
) (*Driver, error) {
	name := fmt.Sprintf("the driver of %s (%s)", client, label)
	process, err := protocol.Start(lifetime, env.Drivers[client], env.Log(label))
	if err != nil {
		return nil, fmt.Errorf("%s did not start: %w", name, err)
	}
	d := &Driver{name: name, process: process, lifetime: lifetime, failRun: env.Fail, boundsPolls: client.IsExec()}
	lifetime.Signal = d.freeze
	if err := process.AwaitReady(client, readyTimeout); err != nil {
		d.fail(err)
	}
	if lifetime.Err() != nil {
		d.Close()
		return nil, errors.New(name + " did not start")
	}
	d.Open(env, label, open, properties)
	return d, nil
}

// Open has the driver open a client. A consumer with an output has two.
func (d *Driver) Open(env *environment.Environment, label, open string, properties map[string]string) {
	properties["bootstrap.servers"] = strings.Join(env.Seeds, ",")
	properties["client.id"] = ClientID(label)
	d.process.Open(open, properties)
}

// ClientID returns the client.id of the driver with a label.
func ClientID(label string) string { return strings.ReplaceAll(label, " ", "-") }

// Send writes a command. A driver that has ended is reported by Receive.
func (d *Driver) Send(command string) {
	if command == "poll" {
		d.setState(&d.polling, true)
	}
	d.process.Send(command)
}

// Receive returns the next line, which must start with one of these words. Once it returns false the
// lifetime has ended, and the run has failed unless that end was intended.
func (d *Driver) Receive(expected ...string) (protocol.Line, bool) {
	line, err := d.process.Receive(expected...)
	if err != nil {
		d.fail(err)
	}
	if line.Word == protocol.OK || line.Word == protocol.Error {
		d.setState(&d.polling, false)
	}
	return line, d.lifetime.Err() == nil
}

func (d *Driver) freeze(frozen bool) {
	d.setState(&d.frozen, frozen)
	d.process.Freeze(frozen)
}

// setState changes polling or frozen. A poll's time-out starts again after a freeze.
func (d *Driver) setState(state *bool, value bool) {
	if !d.boundsPolls {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	*state = value
	var deadline time.Time
	if d.polling && !d.frozen {
		deadline = time.Now().Add(pollTimeout)
	}
	d.process.SetDeadline(deadline)
}

// Reject ends the driver and fails the run, for a line that is well-formed and cannot be true.
func (d *Driver) Reject(cause error) { d.fail(cause) }

func (d *Driver) fail(cause error) {
	if d.lifetime.Err() == nil && !d.exiting.Load() {
		d.failRun(fmt.Errorf("%s %w", d.name, d.process.Abort(cause)))
	}
	d.lifetime.Kill()
}

// askToExit ends the driver's stdin. Receive returns false once it has exited, or has had its time.
func (d *Driver) askToExit() {
	d.exiting.Store(true)
	d.process.CloseInput()
	d.process.SetDeadline(time.Now().Add(exitTimeout))
}

// Tail quotes the end of what the driver printed on stderr.
func (d *Driver) Tail() string { return d.process.Tail() }

// Close kills the driver, and waits for its end.
func (d *Driver) Close() {
	d.lifetime.Kill()
	d.process.Close()
}
