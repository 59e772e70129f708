package nemesis

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/internal/util/child"
	"github.com/ordeal-harness/ordeal/internal/util/keyerr"
	"github.com/ordeal-harness/ordeal/internal/util/leftovers"
	"github.com/ordeal-harness/ordeal/internal/util/shell"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

const (
	commandTimeout = 5 * time.Minute
	// endTimeout bounds the wait for a process that cannot be killed, such as one under sudo.
	endTimeout = time.Minute
)

var placeholder = regexp.MustCompile(`\{\{[a-zA-Z_-]+\}\}`)

type command struct {
	Run    []string `yaml:"run" json:"run,omitempty"`
	Repair []string `yaml:"repair" json:"repair,omitempty"`
}

func (c command) kind() kind {
	return kind{
		name:    "command",
		summary: "Runs your own program for each target, and another to repair it.",
		keys: map[string]string{
			"run": "The program and its arguments, run with no shell. " +
				"{{broker}}, {{host}}, {{port}} and {{topic}} are filled in.",
			"repair": "The program that undoes it, if there is something to undo.",
		},
		target:       leader,
		duration:     3 * time.Second,
		validate:     c.validate,
		brokersOnly:  true,
		hunt:         Traits{FailsNode: true, UserDefined: true},
		programs:     []Program{Program(c)},
		withPrograms: func(programs []Program) Action { return command(programs[0]) },
	}
}

func (c command) validate(Fault, Setup) error {
	if err := validateArgv("run", c.Run, "kill"); err != nil || len(c.Repair) == 0 {
		return err
	}
	return validateArgv("repair", c.Repair, "start")
}

func validateArgv(key string, argv []string, exampleVerb string) error {
	if len(argv) == 0 || argv[0] == "" {
		return keyerr.Errorf("kind",
			"command needs `%s`, a program and its arguments, such as [docker, %s, \"kafka-{{broker}}\"]",
			key, exampleVerb)
	}
	// A path may have spaces in it.
	firstWord, _, _ := strings.Cut(strings.TrimSpace(argv[0]), " ")
	if len(argv) == 1 && strings.Contains(argv[0], " ") && !strings.Contains(firstWord, "/") {
		return keyerr.Errorf(key,
			"no shell splits this into words; write it as a list, such as [docker, kill, kafka-1]")
	}
	known := []string{"{{broker}}", "{{host}}", "{{port}}", "{{topic}}"}
	for _, name := range placeholder.FindAllString(strings.Join(argv, " "), -1) {
		if !slices.Contains(known, name) {
			return keyerr.Under(key, unknownName(name, "placeholder", known))
		}
	}
	return nil
}

// fire runs the program for each target. The repair follows whatever else happens, since a program that failed or
// was interrupted may have done half its work.
func (c command) fire(ctx context.Context, f *firing) (clusters.Proof, error) {
	var proof clusters.Proof
	brokers, err := f.aim(ctx)
	if err != nil {
		return proof, err
	}
	var processes []commandProcess
	for _, broker := range brokers {
		output := &child.Log{Secrets: f.Secrets}
		process, err := c.start(f, broker, output)
		if err == nil {
			processes = append(processes, process)
			err = process.await(ctx)
		}
		if err != nil {
			proof = proof.And(clusters.Proof{Measured: commandFailed(c.Run, err, output).Error()})
			break
		}
		measured := fmt.Sprintf("%s exited with status 0 for %s", c.Run[0], f.Cluster.Name(broker))
		proof = proof.And(clusters.Proof{Landed: true, Measured: measured})
	}
	if proof.Landed {
		wait.For(ctx, f.For)
	}
	if err := c.repair(context.WithoutCancel(ctx), f, processes); err != nil {
		failure := &clusters.RepairError{Err: err}
		if ctx.Err() != nil { // nothing else reports an interrupted firing
			f.Note(f.repairFailed(failure).Error())
		}
		return proof, failure
	}
	return proof, nil
}

// commandProcess is the program as started for one broker.
type commandProcess struct {
	*child.Tree
	broker int32
	// markRepaired removes the record that tells later runs of a pending repair.
	markRepaired func()
}

func (c command) start(f *firing, broker int32, output *child.Log) (process commandProcess, err error) {
	process = commandProcess{broker: broker, markRepaired: func() {}}
	if len(c.Repair) > 0 {
		dir, _ := os.Getwd() // a directory that has been removed holds no program
		process.markRepaired, err = leftovers.NotePendingRepair(shell.In(dir, f.fillPlaceholders(c.Repair, broker)))
		if err != nil {
			f.Note("if this run is killed, the next cannot name the repair that it owes: " + err.Error())
		}
	}
	process.Tree, err = child.StartTree(f.argvWithSecrets(c.Run, broker), output)
	if err != nil {
		process.markRepaired()
	}
	return process, err
}

// await waits for the program. One that fails is ended at once, which completes its output.
func (p commandProcess) await(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	err := p.Wait(ctx)
	if err != nil {
		p.End(endTimeout)
	}
	return err
}

// repair first ends all that the programs started, since a process that lived on could break the cluster again.
func (c command) repair(ctx context.Context, f *firing, processes []commandProcess) error {
	var failures []error
	for _, p := range processes {
		if !p.End(endTimeout) {
			failures = append(failures, fmt.Errorf("a process that %s started could not be ended", c.Run[0]))
		}
	}
	if len(c.Repair) == 0 {
		return errors.Join(failures...)
	}
	for _, p := range slices.Backward(processes) {
		bounded, cancel := context.WithTimeout(ctx, commandTimeout)
		output := &child.Log{Secrets: f.Secrets}
		if err := child.Run(bounded, f.argvWithSecrets(c.Repair, p.broker), output); err != nil {
			failures = append(failures, commandFailed(c.Repair, err, output))
		}
		cancel()
		p.markRepaired()
	}
	return errors.Join(failures...)
}

func commandFailed(argv []string, err error, output *child.Log) error {
	return fmt.Errorf("%s failed (%s). %s", argv[0], output.Secrets.Mask(err.Error()), output.Tail())
}

// argvWithSecrets fills in variables as well as placeholders, so its result is only for starting the program.
func (f *firing) argvWithSecrets(words []string, broker int32) []string {
	argv, _ := f.Secrets.Program(f.fillPlaceholders(words, broker), nil)
	return argv
}

func (f *firing) fillPlaceholders(argv []string, broker int32) []string {
	host, port, _ := net.SplitHostPort(f.Cluster.Address(broker))
	values := strings.NewReplacer(
		"{{broker}}", fmt.Sprint(broker), "{{host}}", host, "{{port}}", port, "{{topic}}", f.Topics[0])
	filled := make([]string, len(argv))
	for i, word := range argv {
		filled[i] = values.Replace(word)
	}
	return filled
}
