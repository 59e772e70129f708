package tap

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

func TestADriverIsKnownByItsClientID(t *testing.T) {
	for name, protocol := range map[string][]kgo.Opt{"classic": nil, "KIP-848": {kgo.ServerSideBalancer()}} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			d := f.tap.all.FollowDriver("driver", "D", "in")
			beforeAssignment := time.Now()
			for _, id := range []string{"driver", "stranger"} {
				client := must(kgo.NewClient(append(protocol,
					kgo.SeedBrokers(f.own), kgo.ClientID(id), kgo.ConsumerGroup(id), kgo.ConsumeTopics("in"))...))
				defer client.Close()
				must(0, client.PollFetches(t.Context()).Err())
			}
			if !wait.Until(t.Context(), time.Minute, func() bool { return slices.Equal(d.Reading(), []int32{0}) }) {
				t.Errorf("it reads %v", d.Reading())
			}
			later := time.Now().Add(takeIn)
			d.Polled(0, later)
			d.Polled(1, beforeAssignment)
			d.Polled(2, later)
			d.Polled(2, later)

			var got []string
			for _, line := range f.events() {
				words := strings.Fields(line)
				got = append(got, strings.Join(slices.Delete(words, 4, 7), " "))
			}
			if want := []string{"D driver has in/0", "D driver has in/2 polled"}; !slices.Equal(got, want) {
				t.Errorf("the history has %q, want %q", got, want)
			}
		})
	}
}
