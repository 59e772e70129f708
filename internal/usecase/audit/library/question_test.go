package library

import (
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/drivers/protocol"
)

func TestOnlyNumbersWordsAndKafkasClassesArePassedOn(t *testing.T) {
	for _, client := range []drivers.Client{"java@4.3.1", "java@2.8.2", "librdkafka@2.16.2"} {
		for _, role := range roles {
			l := Of(client, role, "")
			for _, name := range l.Dialect.Names(role) {
				q := l.Question([]protocol.Property{{Name: name, Value: "1 hunter2"}})
				p := q.Properties[0]
				secures := strings.HasPrefix(name, "ssl.") || strings.HasPrefix(name, "sasl.")
				if strings.Contains(p.Value, "hunter2") || secures && !p.Withheld {
					t.Errorf("%s is given %+v", l, p)
				}
			}
		}
	}
}

func FuzzPredict(f *testing.F) {
	for _, value := range oddValues {
		f.Add(Linger, value)
	}
	f.Add(Assignors, "range, roundrobin")
	f.Add("topic.acks", "all")
	f.Add("a b\n", "by_duration:P1D")
	f.Fuzz(func(t *testing.T, name, value string) {
		for _, client := range []drivers.Client{"java@4.3.1", "librdkafka@2.16.2", "sarama@v1.62.0"} {
			for _, role := range roles {
				l := Of(client, role, Java)
				q := l.Question([]protocol.Property{{Name: name, Value: value}})
				if words := strings.Fields(q.String()); len(words) != 2+2*len(q.Properties) {
					t.Errorf("%q is not one word for each name and value", q)
				}
				if o := l.Predict(q); o.Refusal == nil && role == drivers.AsProducer && o.Settings.InFlight < 1 {
					t.Errorf("%s starts with %+v", l, o.Settings)
				}
			}
		}
	})
}
