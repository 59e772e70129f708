package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"
)

func main() {
	ordeal := flag.String("ordeal", "bin/ordeal", "the program to measure")
	jepsen := flag.String("jepsen", "", "an unpacked history.edn that passes (default one that is generated)")
	keep := flag.String("keep", "", "a folder to leave the generated histories in")
	flag.Parse()
	if err := bench(*ordeal, *jepsen, *keep); err != nil {
		log.Fatal(err)
	}
}

func bench(ordeal, jepsen, dir string) (err error) {
	if dir == "" {
		if dir, err = os.MkdirTemp("", "ordeal-bench-"); err != nil {
			return err
		}
		defer os.RemoveAll(dir)
	}
	if jepsen == "" {
		jepsen = filepath.Join(dir, "generated.edn")
		if err := writeJepsen(jepsen); err != nil {
			return err
		}
	}
	costs, err := measure(5, []string{"gzip", "-6", "-c", jepsen}, []string{ordeal, "check", jepsen})
	if err != nil {
		return err
	}
	fmt.Printf("check %s: %.3f s and %d MB, which is %.2f times gzip -6 (%.2f s)\n",
		filepath.Base(jepsen), costs[1].seconds, costs[1].megabytes,
		costs[1].seconds/costs[0].seconds, costs[0].seconds)

	sizes := []int{1_000_000, 10_000_000}
	commands := [][]string{}
	for _, records := range sizes {
		path := filepath.Join(dir, fmt.Sprintf("%d.ordeal", records))
		if err := writeNative(path, records, 0); err != nil {
			return err
		}
		commands = append(commands, []string{ordeal, "check", path})
	}
	if costs, err = measure(3, commands...); err != nil {
		return err
	}
	for i, c := range costs {
		fmt.Printf("check %d records: %.2f s and %d MB, %.2f million a second\n",
			sizes[i], c.seconds, c.megabytes, float64(sizes[i])/c.seconds/1e6)
	}
	fmt.Printf("ten times the records take %.1f times the time\n", costs[1].seconds/costs[0].seconds)
	return benchPage(ordeal, dir)
}

func benchPage(ordeal, dir string) error {
	if err := writeNative(filepath.Join(dir, "history.ordeal"), 1_000_000, 100_000); err != nil {
		return err
	}
	costs, err := measure(5, []string{ordeal, "check", dir}, []string{ordeal, "report", dir})
	if err != nil {
		return err
	}
	page, err := os.Stat(filepath.Join(dir, "report.html"))
	if err == nil {
		fmt.Printf("the page of 1000000 records with 100000 redeliveries: %d kB; "+
			"checking and writing it take %.2f times checking alone (%.2f s)\n",
			page.Size()/1000, costs[1].seconds/costs[0].seconds, costs[0].seconds)
	}
	return err
}

// cost is a median time and a peak of resident memory.
type cost struct {
	seconds   float64
	megabytes int64
}

// measure runs the commands in turn, so that a slow period of the machine hits them alike.
func measure(rounds int, commands ...[]string) ([]cost, error) {
	costs := make([]cost, len(commands))
	times := make([][]float64, len(commands))
	for range rounds {
		for i, words := range commands {
			command := exec.Command(words[0], words[1:]...)
			began := time.Now()
			if err := command.Run(); err != nil {
				return nil, fmt.Errorf("%v: %w", words, err)
			}
			times[i] = append(times[i], time.Since(began).Seconds())
			peak := command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
			if runtime.GOOS != "darwin" {
				peak *= 1024
			}
			costs[i].megabytes = max(costs[i].megabytes, peak/1e6)
		}
	}
	for i := range costs {
		costs[i].seconds = slices.Sorted(slices.Values(times[i]))[rounds/2]
	}
	return costs, nil
}
