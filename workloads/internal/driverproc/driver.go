package driverproc

import (
	"bufio"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/internal/util/child"
	"github.com/ordeal-harness/ordeal/internal/util/nearest"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
)

const (
	readyTimeout = time.Minute
	maxLine      = 4 << 20
)

// Driver is one child process, which ends with its life.
type Driver struct {
	environment *environment.Environment
	life        *environment.Life
	name        string
	process     *child.Process
	log         *child.Log
	in, out     *os.File
	lines       *bufio.Scanner
}

// Start starts a client's driver, and gives it its properties and its role, such as "producer TOPIC".
func Start(r *environment.Environment, life *environment.Life, client drivers.Client, label, role string, properties map[string]string) (*Driver, error) {
	d := &Driver{environment: r, life: life, name: fmt.Sprintf("the driver of %s (%s)", client, label), log: r.Log(label)}
	stdin, in, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	out, stdout, err := os.Pipe()
	if d.in, d.out = in, out; err == nil {
		d.process, err = child.Start(life, r.Drivers[client], nil, stdin, stdout, d.log)
	}
	_, _ = stdin.Close(), stdout.Close() // the child has its own
	if err != nil {
		_, _ = in.Close(), out.Close()
		return nil, fmt.Errorf("%s did not start: %w", d.name, err)
	}
	life.Signal = func(frozen bool) { _ = d.process.Freeze(frozen) } // one that has ended is reported by Hear
	d.lines = bufio.NewScanner(out)
	d.lines.Buffer(nil, maxLine)

	_ = out.SetReadDeadline(time.Now().Add(readyTimeout))
	ready, alive := d.Hear(Ready)
	if alive && strings.TrimPrefix(ready.Text, "v") != strings.TrimPrefix(client.Version(), "v") && client.Name() != drivers.Librdkafka {
		// confluent-kafka may bundle a librdkafka of another number.
		d.fail("runs version " + nearest.Quote(ready.Text))
	}
	if life.Err() != nil {
		d.Close()
		return nil, errors.New(d.name + " did not start")
	}
	_ = out.SetReadDeadline(time.Time{})
	properties["bootstrap.servers"], properties["client.id"] = strings.Join(r.Seeds, ","), strings.ReplaceAll(label, " ", "-")
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		d.Tell("set " + name + " " + properties[name])
	}
	d.Tell(role)
	return d, nil
}

// Tell writes a line. A driver that has ended is reported by Hear.
func (d *Driver) Tell(line string) { _, _ = d.in.WriteString(line + "\n") }

// Hear returns the next line, which must begin with one of these words. Once it says no, the life
// has ended, and the run has been failed unless that was meant.
func (d *Driver) Hear(expected ...string) (Line, bool) {
	if !d.lines.Scan() {
		if err := d.lines.Err(); err != nil {
			d.fail(fmt.Sprintf("gave no line (%v)", err))
		} else {
			d.fail("ended")
		}
		return Line{}, false
	}
	line, understood := parse(d.lines.Text())
	if !understood || !slices.Contains(expected, line.Word) {
		d.fail("said " + nearest.Quote(d.environment.Secrets.Mask(d.lines.Text())) + ", which the protocol does not allow there")
	}
	line.Text = d.environment.Secrets.MaskMessage(line.Text)
	return line, d.life.Err() == nil
}

func (d *Driver) fail(what string) {
	if d.life.Err() != nil {
		return
	}
	// One that has closed its output gets a moment to exit by itself, and so to have a status.
	patience := time.AfterFunc(time.Second, d.process.Kill)
	defer patience.Stop()
	status := d.process.Wait()
	d.environment.Fail(fmt.Errorf("%s %s (%s). %s", d.name, what, status, d.log.Tail()))
	d.life.Kill()
}

// Tail quotes the end of what the driver printed on stderr.
func (d *Driver) Tail() string { return d.log.Tail() }

// Close kills the driver, and waits for its end.
func (d *Driver) Close() {
	d.life.Kill()
	d.process.Wait()
	d.log.Flush()
	_, _ = d.in.Close(), d.out.Close()
}
