package nemesis

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/internal/child"
	"github.com/ordeal-harness/ordeal/internal/owner"
	"github.com/ordeal-harness/ordeal/internal/wait"
)

const commandTimeout = 5 * time.Minute

var placeholder = regexp.MustCompile(`\{\{[a-zA-Z_-]+\}\}`)

func (f Fault) checkCommand() error {
	known := []string{"{{broker}}", "{{host}}", "{{port}}", "{{topic}}"}
	for i, argv := range [][]string{f.Command, f.Repair} {
		key := []string{"run", "repair"}[i]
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

// command runs the user's own fault for each target. The repair follows whatever else happens,
// since a command that failed or was interrupted may have done half its work.
func (f *firing) command(ctx context.Context) (proof clusters.Proof, err error) {
	brokers, err := f.aim(ctx)
	if err != nil {
		return proof, err
	}
	var failures error
	defer func() {
		if failures == nil {
			return
		}
		failed := &clusters.RepairError{Err: failures}
		if err = failed; ctx.Err() != nil { // an interrupted firing is not reported
			f.Note(f.repairFailed(failed).Error())
		}
	}()
	for _, id := range brokers {
		repair := f.fill(f.Repair, id)
		forget, _ := owner.Note(fmt.Sprintf("%s%q", owner.Unrepaired, repair)) // it is only a reminder
		defer func() {
			if failure := execute(context.WithoutCancel(ctx), repair); failure != nil {
				failures = errors.Join(failures, failure)
			}
			forget()
		}()
		if failure := execute(ctx, f.fill(f.Command, id)); failure != nil {
			return clusters.Proof{Measured: failure.Error()}, nil
		}
		proof = proof.And(clusters.Proof{Landed: true, Measured: fmt.Sprintf("%s exited with status 0 for %s", f.Command[0], f.Cluster.Name(id))})
	}
	wait.For(ctx, f.For)
	return proof, nil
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

// execute leaves alone what the command starts in the background, such as a broker.
func execute(ctx context.Context, argv []string) error {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	command, printed := exec.CommandContext(ctx, argv[0], argv[1:]...), &child.Log{}
	command.Env, command.Stdout, command.Stderr, command.WaitDelay = child.Environ(), printed, printed, time.Second
	if err := command.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return fmt.Errorf("%s failed (%w). %s", argv[0], err, printed.Tail())
	}
	return nil
}
