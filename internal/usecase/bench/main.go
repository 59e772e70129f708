package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"strings"
	"time"
)

// comparison holds the flags.
type comparison struct {
	ordeal, baseline string
	cluster          string
	rounds           int
	scenarios        []string
	huntFor          time.Duration
}

func main() {
	var c comparison
	flag.StringVar(&c.ordeal, "ordeal", "bin/ordeal", "the program to measure")
	flag.StringVar(&c.baseline, "baseline", "", "the program to compare it with")
	flag.StringVar(&c.cluster, "cluster", "embedded", "docker or embedded")
	flag.IntVar(&c.rounds, "rounds", 3, "how often to run each program")
	flag.DurationVar(&c.huntFor, "for", 2*time.Minute, "how long each hunt lasts")
	scenarios := flag.String("scenarios", "", "what to verify in place of the quick suite, with spaces between")
	measure := flag.String("measure", "suite", "suite or hunt")
	flag.Parse()
	c.scenarios = strings.Fields(*scenarios)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := c.run(ctx, *measure)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func (c comparison) run(ctx context.Context, measure string) error {
	switch {
	case c.baseline == "" || c.rounds < 1:
		return errors.New("give a -baseline, and at least one round")
	case measure == "suite":
		return c.suite(ctx)
	case measure == "hunt":
		return c.hunt(ctx)
	}
	return fmt.Errorf("-measure is suite or hunt, not %q", measure)
}

// inTurns returns the median figure of each program. Which goes first alternates, so that a drift favours neither.
func (c comparison) inTurns(measure func(program string) (float64, error)) (ours, theirs float64, err error) {
	programs := [2]string{c.ordeal, c.baseline}
	var figures [2][]float64
	for round := range c.rounds {
		for _, i := range []int{round % 2, 1 - round%2} {
			figure, err := measure(programs[i])
			if err != nil {
				return 0, 0, err
			}
			figures[i] = append(figures[i], figure)
		}
	}
	return median(figures[0]), median(figures[1]), nil
}

func median(figures []float64) float64 {
	slices.Sort(figures)
	return (figures[(len(figures)-1)/2] + figures[len(figures)/2]) / 2
}
