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
	"github.com/ordeal-harness/ordeal/internal/util/owner"
	"github.com/ordeal-harness/ordeal/internal/util/shell"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

const (
	commandTimeout = 5 * time.Minute
	// endTimeout bounds the wait for a process that cannot be killed, such as one under sudo.
	endTimeout = time.Minute
)

var placeholder = regexp.MustCompile(`\{\{[a-zA-Z_-]+\}\}`)

func (f Fault) checkCommand() error {
	known := []string{"{{broker}}", "{{host}}", "{{port}}", "{{topic}}"}
	for i, argv := range [][]string{f.Command, f.Repair} {
		key := []string{"run", "repair"}[i]
		if key == "repair" && len(argv) == 0 {
			continue
		}
		if len(argv) == 0 || argv[0] == "" {
			return fmt.Errorf("kind: command needs `%s`, a program and its arguments, such as [docker, %s, \"kafka-{{broker}}\"]", key, []string{"kill", "start"}[i])
		}
		if len(argv) == 1 && strings.Contains(argv[0], " ") && !strings.Contains(strings.Fields(argv[0])[0], "/") {
			return fmt.Errorf("%s: no shell splits this into words; write it as a list, such as [docker, kill, kafka-1]", key)
		}
		for _, name := range placeholder.FindAllString(strings.Join(argv, " "), -1) {
			if !slices.Contains(known, name) {
				return fmt.Errorf("%s: %w", key, unknown(name, "placeholder", known))
			}
		}
	}
	return nil
}

// started is a fault's command for one broker.
type started struct {
	*child.Tree
	broker int32
	// repaired drops the note of the repair that is owed.
	repaired func()
}

// command runs the user's own fault for each target. The repair follows whatever else happens,
// since a command that failed or was interrupted may have done half its work.
func (f *firing) command(ctx context.Context) (proof clusters.Proof, err error) {
	brokers, err := f.aim(ctx)
	if err != nil {
		return proof, err
	}
	var commands []started
	for _, id := range brokers {
		printed := &child.Log{Secrets: f.Secrets}
		c, failure := f.startCommand(id, printed)
		if failure == nil {
			commands, failure = append(commands, c), c.await(ctx)
		}
		if failure != nil {
			proof = proof.And(clusters.Proof{Measured: failed(f.Command, failure, printed).Error()})
			break
		}
		measured := fmt.Sprintf("%s exited with status 0 for %s", f.Command[0], f.Cluster.Name(id))
		proof = proof.And(clusters.Proof{Landed: true, Measured: measured})
	}
	if proof.Landed {
		wait.For(ctx, f.For)
	}
	if err := f.repairCommands(context.WithoutCancel(ctx), commands); err != nil {
		repair := &clusters.RepairError{Err: err}
		if ctx.Err() != nil { // nothing else reports an interrupted firing
			f.Note(f.repairFailed(repair).Error())
		}
		return proof, repair
	}
	return proof, nil
}

func (f *firing) startCommand(broker int32, printed *child.Log) (c started, err error) {
	c = started{broker: broker, repaired: func() {}}
	if len(f.Repair) > 0 {
		dir, _ := os.Getwd() // one that has been removed holds no program
		if c.repaired, err = owner.OweRepair(shell.In(dir, f.fill(f.Repair, broker))); err != nil {
			f.Note("if this run is killed, the next cannot name the repair that it owes: " + err.Error())
		}
	}
	if c.Tree, err = child.StartTree(f.argv(f.Command, broker), printed); err != nil {
		c.repaired()
	}
	return c, err
}

// await waits for the program. One that fails is ended at once, which completes what it printed.
func (c started) await(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	err := c.Wait(ctx)
	if err != nil {
		c.End(endTimeout)
	}
	return err
}

// repairCommands ends all that the commands started before any repair begins, since a process that
// lived on could break the cluster again.
func (f *firing) repairCommands(ctx context.Context, commands []started) (err error) {
	for _, c := range commands {
		if !c.End(endTimeout) {
			err = errors.Join(err, fmt.Errorf("a process that %s started could not be ended", f.Command[0]))
		}
	}
	if len(f.Repair) == 0 {
		return err
	}
	for _, c := range slices.Backward(commands) {
		bounded, cancel := context.WithTimeout(ctx, commandTimeout)
		printed := &child.Log{Secrets: f.Secrets}
		if failure := child.Run(bounded, f.argv(f.Repair, c.broker), printed); failure != nil {
			err = errors.Join(err, failed(f.Repair, failure, printed))
		}
		cancel()
		c.repaired()
	}
	return err
}

func failed(argv []string, err error, printed *child.Log) error {
	return fmt.Errorf("%s failed (%s). %s", argv[0], printed.Secrets.Mask(err.Error()), printed.Tail())
}

// argv is fill with the variables filled in too. It may hold secrets, so it is only for starting the program.
func (f *firing) argv(words []string, broker int32) []string {
	argv, _ := f.Secrets.Program(f.fill(words, broker), nil)
	return argv
}

func (f *firing) fill(argv []string, broker int32) []string {
	host, port, _ := net.SplitHostPort(f.Cluster.Address(broker))
	values := strings.NewReplacer("{{broker}}", fmt.Sprint(broker), "{{host}}", host, "{{port}}", port, "{{topic}}", f.Topics[0])
	filled := make([]string, len(argv))
	for i, word := range argv {
		filled[i] = values.Replace(word)
	}
	return filled
}
