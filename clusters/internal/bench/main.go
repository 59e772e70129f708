package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/dockerapi"
	"github.com/ordeal-harness/ordeal/internal/util/maven"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

func main() {
	ordeal := flag.String("ordeal", "bin/ordeal", "the program to measure")
	rounds := flag.Int("rounds", 3, "how often to start each way")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := bench(ctx, *ordeal, *rounds)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func bench(ctx context.Context, ordeal string, rounds int) error {
	dir, err := os.MkdirTemp("", "ordeal-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	jars := filepath.Join(dir, "libs")
	if err := maven.FetchKafka(ctx, jars, clusters.DefaultKafka, "kafka_2.13"); err != nil {
		return err
	}
	// These two runs also warm the caches.
	for _, load := range [][2]string{{"idle", "rate: 1"}, {"under load", "rate: 20000"}} {
		var peak int64
		watch := func(ctx context.Context, pid int) { peak = peakMemory(ctx, pid) }
		if _, err := run(ctx, ordeal, dir, "duration: 10s\nproducers: {"+load[1]+"}", watch); err != nil {
			return err
		}
		fmt.Printf("the cluster's memory %s (%s): %d MB\n", load[0], load[1], peak/1e6)
	}
	starts := []func() (time.Duration, error){
		func() (time.Duration, error) {
			return run(ctx, ordeal, dir, "duration: 500ms", func(context.Context, int) {})
		},
		func() (time.Duration, error) { return plainInDocker(ctx, dir) },
		func() (time.Duration, error) { return plainStart(ctx, dir, onHost(jars)) },
	}
	times := make([][]float64, len(starts))
	for range rounds {
		for i, start := range starts {
			took, err := start()
			if err != nil {
				return err
			}
			times[i] = append(times[i], took.Seconds())
		}
	}
	median := func(i int) float64 { return slices.Sorted(slices.Values(times[i]))[rounds/2] }
	fmt.Printf("start to the first acknowledgement: %.1f s, which is %.2f times a plain start in Docker (%.1f s), "+
		"and %.2f times one without containers (%.1f s)\n",
		median(0), median(0)/median(1), median(1), median(0)/median(2), median(2))
	return nil
}

// watcher observes Ordeal's process until ctx ends.
type watcher func(ctx context.Context, pid int)

// run runs a scenario with these keys, and returns the time from the command to its first acknowledgement.
func run(ctx context.Context, ordeal, dir, keys string, watch watcher) (time.Duration, error) {
	out, err := os.MkdirTemp(dir, "run")
	if err != nil {
		return 0, err
	}
	scenario := filepath.Join(dir, "bench.yaml")
	if err := os.WriteFile(scenario, []byte("claim: {order: key}\n"+keys), 0o666); err != nil {
		return 0, err
	}
	command := exec.Command(ordeal, "run", scenario, "--cluster", clusters.Docker, "--out", out)
	began := time.Now()
	command.Stderr = os.Stderr
	if err := command.Start(); err != nil {
		return 0, err
	}
	running, ended := context.WithCancel(ctx)
	result := make(chan error, 1)
	go func() {
		result <- command.Wait()
		ended()
	}()
	watch(running, command.Process.Pid)
	if err := <-result; err != nil {
		return 0, fmt.Errorf("ordeal run: %w", err)
	}
	return firstAcknowledgement(out, began)
}

func firstAcknowledgement(dir string, since time.Time) (time.Duration, error) {
	r, err := history.Open(dir)
	if err != nil {
		return 0, err
	}
	defer r.Close()
	for {
		events, err := r.Next()
		if err != nil {
			return 0, errors.Join(errors.New("nothing was acknowledged"), err)
		}
		acknowledged := func(e history.Event) bool { return e.Type == history.Sent && e.Outcome == history.OK }
		if at := slices.IndexFunc(events, acknowledged); at >= 0 {
			return r.Header().Started.Add(events[at].Time).Sub(since), nil
		}
	}
}

// peakMemory samples all containers of a process's run until ctx ends.
func peakMemory(ctx context.Context, pid int) (peak int64) {
	e, err := dockerapi.Connect(ctx)
	if err != nil {
		return 0
	}
	defer e.Close()
	ofRun := filters.NewArgs(filters.Arg("label", fmt.Sprint("ordeal.pid=", pid)))
	for wait.For(ctx, time.Second) {
		containers, _ := e.ContainerList(ctx, container.ListOptions{Filters: ofRun})
		total := int64(0)
		for _, c := range containers {
			used, _ := e.Memory(ctx, c.ID)
			total += used
		}
		peak = max(peak, total)
	}
	return peak
}
