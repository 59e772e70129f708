package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/ordeal-harness/ordeal/history/historytest"
)

type bench struct {
	// ordeal and baseline are programs, and dir is where the generated histories go.
	ordeal, baseline, jepsen, dir string
}

func main() {
	var b bench
	flag.StringVar(&b.ordeal, "ordeal", "bin/ordeal", "the program to measure")
	flag.StringVar(&b.baseline, "baseline", "", "a release that reads version 1 of the format, to compare with")
	flag.StringVar(&b.jepsen, "jepsen", "", "an unpacked history.edn that passes (default one that is generated)")
	flag.StringVar(&b.dir, "keep", "", "an empty folder to leave the generated histories in")
	flag.Parse()
	if err := b.run(); err != nil {
		log.Fatal(err)
	}
}

func (b *bench) run() (err error) {
	if b.dir == "" {
		if b.dir, err = os.MkdirTemp("", "ordeal-bench-"); err != nil {
			return err
		}
		defer os.RemoveAll(b.dir)
	}
	for _, part := range []func() error{b.checkJepsen, b.checkNative, b.checkGrowth, b.writePage, b.explainKey} {
		if err := part(); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) checkJepsen() error {
	if b.jepsen == "" {
		b.jepsen = filepath.Join(b.dir, "generated.edn")
		if err := writeJepsen(b.jepsen); err != nil {
			return err
		}
	}
	costs, err := measure(9, []string{"gzip", "-6", "-c", b.jepsen}, []string{b.ordeal, "check", b.jepsen})
	if err != nil {
		return err
	}
	fmt.Printf("check %s: %.3f s and %d MB, which is %.2f times gzip -6 (%.2f s)\n",
		filepath.Base(b.jepsen), costs[1].seconds, costs[1].megabytes,
		costs[1].seconds/costs[0].seconds, costs[0].seconds)
	return nil
}

func (b *bench) checkNative() error {
	for _, records := range []int{1_000_000, 10_000_000} {
		path := filepath.Join(b.dir, fmt.Sprintf("%d.ordeal", records))
		if err := writeNative(path, usual(records)); err != nil {
			return err
		}
		commands := [][]string{{b.ordeal, "check", path}}
		if b.baseline != "" {
			if err := copyAsVersion1(path+".v1", path); err != nil {
				return err
			}
			commands = append(commands, []string{b.baseline, "check", path + ".v1"})
		}
		costs, err := measure(5, commands...)
		if err != nil {
			return err
		}
		ours := costs[0]
		fmt.Printf("check %d records: %.2f s and %d MB, %.2f million a second\n",
			records, ours.seconds, ours.megabytes, float64(records)/ours.seconds/1e6)
		for _, base := range costs[1:] {
			fmt.Printf("  %.2f times the speed of the baseline (%.2f s), in %.2f times its memory (%d MB)\n",
				base.seconds/ours.seconds, base.seconds,
				float64(ours.megabytes)/float64(base.megabytes), base.megabytes)
		}
	}
	return nil
}

func copyAsVersion1(to, from string) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.Create(to)
	if err != nil {
		return err
	}
	return errors.Join(historytest.CopyAsVersion1(out, in), out.Close())
}

func (b *bench) writePage() error {
	s := usual(1_000_000)
	s.repeats = 100_000
	if err := writeNative(filepath.Join(b.dir, "history.ordeal"), s); err != nil {
		return err
	}
	costs, err := measure(5, []string{b.ordeal, "check", b.dir}, []string{b.ordeal, "report", b.dir})
	if err != nil {
		return err
	}
	page, err := os.Stat(filepath.Join(b.dir, "report.html"))
	if err == nil {
		fmt.Printf("the page of 1000000 records with 100000 redeliveries: %d kB; "+
			"checking and writing it take %.2f times checking alone (%.2f s)\n",
			page.Size()/1000, costs[1].seconds/costs[0].seconds, costs[0].seconds)
	}
	return err
}

// explainKey takes the usual keys, and so few that the limit on a key's records is reached.
func (b *bench) explainKey() error {
	for _, keys := range []int{10_000, 10} {
		s := usual(1_000_000)
		s.keys = keys
		path := filepath.Join(b.dir, fmt.Sprintf("%d-keys.ordeal", keys))
		if err := writeNative(path, s); err != nil {
			return err
		}
		costs, err := measure(9, []string{b.ordeal, "check", path}, []string{b.ordeal, "explain", path, "--key", "k7"})
		if err != nil {
			return err
		}
		fmt.Printf("explain one of %d keys in 1000000 records: %.2f times check (%.2f s)\n",
			keys, costs[1].seconds/costs[0].seconds, costs[0].seconds)
	}
	return nil
}
