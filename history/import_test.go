package history

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestJepsenOperationsBecomeEvents(t *testing.T) {
	const want = "" +
		`{"type":"send","time":10,"client":"process 0","topic":":x","key":":x","id":1,"seq":1,"txn":1,"text":"\"a\""}
{"type":"send","time":10,"client":"process 0","topic":"7","key":"7","id":2,"seq":2,"txn":1,"value":1}
{"type":"txn-commit","time":10,"client":"process 0","txn":1}
{"type":"sent","time":20,"partition":0,"offset":9223372036854775807,"id":1,"outcome":"ok"}
{"type":"sent","time":20,"partition":0,"offset":-1,"id":2,"outcome":"ok"}
{"type":"txn-end","time":20,"client":"process 0","txn":1,"outcome":"ok"}
{"type":"fault-start","time":20,"key":"start-partition","op":2,"value":-1,"text":"nil"}
{"type":"fault-proof","time":20,"op":2,"outcome":"ok","text":"[:isolated {\"n1\" #{\"n2\"}}]"}
{"type":"assign","time":20,"client":"process 1","topic":"7","partition":0}
{"type":"seek","time":20,"client":"process 1","topic":"7","partition":0,"offset":0}
{"type":"assign","time":20,"client":"process 1","topic":":x","partition":0}
{"type":"seek","time":20,"client":"process 1","topic":":x","partition":0,"offset":0}
{"type":"poll","time":20,"client":"process 1","topic":"7","partition":0,"offset":0,"id":2,"op":3}
{"type":"poll","time":20,"client":"process 1","topic":"7","partition":0,"offset":2,"id":3,"op":3}
{"type":"send","time":20,"client":"process 2","topic":"7","key":"7","id":4,"seq":1,"value":2}
{"type":"sent","time":20,"partition":0,"offset":-1,"id":4,"outcome":"unknown","text":":timeout"}
{"type":"crash","time":20,"client":"process 2"}
{"type":"fault-end","time":20,"op":2,"outcome":"ok"}
{"type":"phase","time":20,"text":"end"}
`
	data := fixture(t, "jepsen.edn")
	// The padding puts the end of the scanner's buffer at every place in turn.
	for padding := 256<<10 - len(data); padding < 256<<10; padding += 3 {
		first, rest, _ := bytes.Cut(data, []byte("\n"))
		padded := fmt.Sprintf("[%s%s\n%s]", first, strings.Repeat(" ", padding), rest)
		if _, got, _ := strings.Cut(mustExport(t, []byte(padded)), "\n"); got != want {
			t.Fatalf("with %d spaces:\n%s", padding, got)
		}
	}
}

// The files are what Kafka 4.3.1's own programs printed.
func TestVerifiableClients(t *testing.T) {
	producer := string(fixture(t, "verifiable/producer.log"))
	consumer := string(fixture(t, "verifiable/consumer.log"))
	without := func(text, word string) (kept string) {
		for line := range strings.Lines(text) {
			if !strings.Contains(line, word) {
				kept += line
			}
		}
		return kept
	}
	killed := without(without(without(producer, `"value":"5"`), "shutdown"), "tool_data")
	silent := without(consumer, "record_data")
	for want, files := range map[string][]string{
		"6 send, 6 sent, 6 poll, 0 problem, 1 phase": {consumer, producer},
		"6 send, 5 sent, 6 poll, 0 problem, 1 phase": {killed, consumer},
		"5 send, 5 sent, 6 poll, 1 problem, 1 phase": {without(producer, `"value":"5"`), consumer},
		"6 send, 6 sent, 0 poll, 1 problem, 1 phase": {producer, silent},
		"6 send, 6 sent, 6 poll, 0 problem, 0 phase": {producer, consumer[:len(consumer)-5]},
		"ran without --verbose":                      {producer, consumer, silent},
		"--value-prefix":                             {producer, producer},
		"give this history alone":                    {producer, string(fixture(t, "jepsen.edn"))},
	} {
		var paths []string
		for _, text := range files {
			paths = append(paths, filepath.Join(t.TempDir(), "out.log"))
			_ = os.WriteFile(paths[len(paths)-1], []byte(text), 0o666)
		}
		var lines strings.Builder
		r, err := Open(paths...)
		if err == nil {
			err = Export(&lines, r)
			_ = r.Close()
		}
		got := ""
		for _, name := range []string{"send", "sent", "poll", "problem", "phase"} {
			got += fmt.Sprintf("%d %s, ", strings.Count(lines.String(), `"type":"`+name+`"`), name)
		}
		got += fmt.Sprint(err)
		if !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

// shareConsumerOutput is written in the manner of VerifiableShareConsumer.
const shareConsumerOutput = `{"timestamp":1,"name":"offset_reset_strategy_set","offsetResetStrategy":"earliest"}
{"timestamp":2,"name":"record_data","value":"0","topic":"t","partition":0,"offset":0}
{"timestamp":3,"name":"records_consumed","partitions":[{"topic":"t","partition":0,"offsets":[0]}]}
{"timestamp":4,"name":"offsets_acknowledged","partitions":[{"topic":"t","partition":0,"offsets":[0]}],"success":false}
{"timestamp":5,"name":"offsets_acknowledged","partitions":[{"topic":"t","partition":0,"offsets":[0]}],"success":true}
`

func TestAShareConsumersLinesBecomeEvents(t *testing.T) {
	const sent = `{"timestamp":1,"name":"producer_send_success","value":"0","topic":"t","partition":0,"offset":0}`
	r, err := NewReader(strings.NewReader(sent + "\n" + shareConsumerOutput))
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	var got []string
	for events, err := r.Next(); err == nil; events, err = r.Next() {
		for _, e := range events {
			got = append(got, strings.Join(strings.Fields(fmt.Sprintln(e.Type, r.Text(e.Key), e.Outcome)), " "))
		}
	}
	const want = "send, sent ok, poll shared, share-acquire, share-ack accept unknown, share-ack accept ok, phase"
	if strings.Join(got, ", ") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}

// Values of every size cross the ends of the scanner's pages.
func TestLongValuesKeepTheirLines(t *testing.T) {
	var text strings.Builder
	sizes := []int{1, 9000, 3, 600_000, 1_200_000, 2, 20_000, 1}
	for i, size := range sizes {
		fmt.Fprintf(&text, "{:type :invoke, :process %d, :f :send, :value [[:send 0 %[1]d]], :other [%s]}\n",
			i, strings.Repeat("1 ", size))
	}
	reader, err := NewReader(strings.NewReader(text.String() + "{:type :wrong}\n"))
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	sends := 0
	for err == nil {
		var events []Event
		events, err = reader.Next()
		sends += len(events)
	}
	if sends != len(sizes) || !strings.Contains(err.Error(), "line 9: an operation needs a :type") {
		t.Error(sends, err)
	}
}

func TestACommentEndsAtACarriageReturn(t *testing.T) {
	const send = "{:type :invoke, :process %d, :f :send, :value [[:send 0 %[1]d]]}\r"
	reader, err := NewReader(strings.NewReader(fmt.Sprintf(send, 1) + "; a comment\r" + fmt.Sprintf(send, 2)))
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	if events, err := reader.Next(); err != nil || len(events) != 3 || events[1].Type != Send {
		t.Error(events, err)
	}
}
