package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/ordeal-harness/ordeal/checker/topiccheck"
	"github.com/ordeal-harness/ordeal/internal/usecase/scan/scantest"
)

type bench struct {
	ordeal, dir     string
	records, rounds int
}

func main() {
	var b bench
	flag.StringVar(&b.ordeal, "ordeal", "bin/ordeal", "the program to measure")
	flag.IntVar(&b.records, "records", 10_000_000, "how many records the long dump and the topic have")
	flag.IntVar(&b.rounds, "rounds", 5, "how often each program runs, but for jq, which runs once")
	flag.StringVar(&b.dir, "keep", "", "a folder to leave the dumps in, for a profiler")
	only := flag.String("only", "", "dump or live")
	bare := flag.String("bare", "", "be the bare reader of the broker at this address")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	ctx, cancel := context.WithTimeout(ctx, 20*time.Minute)
	var err error
	if *bare != "" {
		err = readBare(ctx, *bare, b.records)
	} else {
		err = b.run(ctx, *only)
	}
	cancel()
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func (b bench) run(ctx context.Context, only string) (err error) {
	if b.dir == "" {
		if b.dir, err = os.MkdirTemp("", "ordeal-bench-"); err != nil {
			return err
		}
		defer os.RemoveAll(b.dir)
	}
	if only != "live" {
		err = b.dumps(ctx)
	}
	if only != "dump" && err == nil {
		err = b.live(ctx)
	}
	return err
}

func (b bench) dumps(ctx context.Context) error {
	long, short := filepath.Join(b.dir, "long.json"), filepath.Join(b.dir, "short.json")
	if err := errors.Join(writeDump(long, b.records), writeDump(short, b.records/10)); err != nil {
		return err
	}
	ours, tenth := b.scan(b.records, long), b.scan(b.records/10, short)
	jq := &program{argv: []string{"jq", "-c", ".key", long}}
	if err := errors.Join(inTurn(ctx, b.rounds, ours, tenth), inTurn(ctx, 1, jq)); err != nil {
		return err
	}
	fmt.Printf("scan, dump of %d records: %s; %.1f times the speed of jq -c .key (%.1f s)\n",
		b.records, ours, jq.median()/ours.median(), jq.median())
	fmt.Printf("scan, dump of %d records: %s; ten times the records take %.1f times as long\n",
		b.records/10, tenth, ours.median()/tenth.median())
	return nil
}

func (b bench) live(ctx context.Context) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	kafka, err := scantest.Start(ctx, b.dir)
	if err != nil {
		return err
	}
	defer kafka.Close()
	if err := produce(ctx, kafka.Client, b.records); err != nil {
		return err
	}
	ours := b.scan(b.records, "--bootstrap", kafka.Open, "--topic", topic)
	bare := &program{argv: []string{self, "-bare", kafka.Open, "-records", strconv.Itoa(b.records)}}
	warmUp := *bare // for the broker
	if err := errors.Join(inTurn(ctx, 1, &warmUp), inTurn(ctx, b.rounds, ours, bare)); err != nil {
		return err
	}
	fmt.Printf("scan, live topic of %d records: %s; %.2f times the speed of a bare franz-go read (%s)\n",
		b.records, ours, bare.median()/ours.median(), bare)
	return nil
}

func (b bench) scan(records int, source ...string) *program {
	fields := []string{b.ordeal, "scan", "--json", "--id-path", "$.event_id", "--seq-path", "$.seq"}
	return &program{argv: append(fields, source...), records: records}
}

// program is a command, and what its runs have cost.
type program struct {
	argv []string
	// records is how many a scan must report, with their repeats. It is zero for another program.
	records int
	seconds []float64
	cpu     time.Duration
	peak    int64
}

func (p *program) median() float64 { return slices.Sorted(slices.Values(p.seconds))[len(p.seconds)/2] }

func (p *program) String() string {
	return fmt.Sprintf("%.2f s, %.2f s of CPU, %d MiB", p.median(), p.cpu.Seconds()/float64(len(p.seconds)), p.peak>>20)
}

func inTurn(ctx context.Context, rounds int, programs ...*program) error {
	for range rounds {
		for _, p := range programs {
			if err := p.run(ctx); err != nil {
				return fmt.Errorf("%v: %w", p.argv, err)
			}
		}
	}
	return nil
}

func (p *program) run(ctx context.Context) error {
	var out bytes.Buffer
	command := exec.CommandContext(ctx, p.argv[0], p.argv[1:]...)
	command.Stderr = os.Stderr
	if p.records > 0 {
		command.Stdout = &out
	}
	began := time.Now()
	if err := command.Run(); err != nil {
		return err
	}
	p.seconds = append(p.seconds, time.Since(began).Seconds())
	p.cpu += command.ProcessState.UserTime() + command.ProcessState.SystemTime()
	peak := command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" {
		peak <<= 10
	}
	p.peak = max(p.peak, peak)
	if p.records == 0 {
		return nil
	}
	var r topiccheck.Result
	if err := json.Unmarshal(out.Bytes(), &r); err != nil {
		return err
	}
	repeats := int64((p.records - 1) / repeatEvery)
	if r.Counts.Records != int64(p.records) || len(r.Anomalies) != 1 || r.Anomalies[0].Count != repeats {
		return fmt.Errorf("the scan did not find just %d repeats in %d records", repeats, p.records)
	}
	return nil
}
