package kafkaop

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/history/internal/edn"
)

var plainOps = []string{
	`{:index 0, :time 17, :type :invoke, :process 3, :f :txn, :value [[:send 259 98] [:poll]]}`,
	`{:index 1, :time 18, :type :ok, :process 3, :f :txn, :value [[:send 2 [169 98]] [:poll {1 [[4 2] [6 3]], 2 []}]]}`,
	`#jepsen.history.Op{:type :ok, :f :send, :value [[:send "8" :x]], :time 5, :process 0, :index 2}`,
	`{:type :ok, :process 1, :f :poll, :value [[:poll {}] [:poll {"k" [[0 nil]]}]], :rebalance-log []}`,
}

// describe leaves out the fields that a step's kind does not use.
func describe(op *Op) string {
	text := fmt.Sprintln(op.Type, op.Time, op.F, op.Process, op.Workload, op.Micros, op.Rewinds, op.Rebalances.Len())
	for _, s := range op.Steps {
		if s.Value.IsInt {
			s.Value.Text = nil
		}
		used := [][]any{Send: {s.Key, s.Value, s.Offset, s.Text}, Fetch: {s.Key}, Record: {s.Value, s.Offset}}
		text += fmt.Sprintln(s.Kind, used[s.Kind])
	}
	return text
}

// agree fails if the text is read as plain, and the general way reads it otherwise.
func agree(t *testing.T, line string) (isPlain bool) {
	t.Helper()
	var plain, general Op
	size := plain.readPlain(text(line))
	if size == 0 {
		return false
	}
	v, err := edn.NewReader(strings.NewReader(line[:size]), 1<<20).Next()
	if err == nil {
		err = general.readValue(v)
	}
	if err != nil || describe(&plain) != describe(&general) {
		t.Fatalf("%s\nplain:\n%sgeneral (%v):\n%s", line, describe(&plain), err, describe(&general))
	}
	return true
}

func TestBothWaysAgreeOnEveryChangeOfOneByte(t *testing.T) {
	for _, line := range plainOps {
		if !agree(t, line) {
			t.Errorf("it is not read as plain: %s", line)
		}
		for at := range line {
			agree(t, line[:at])
			for _, put := range append(strings.Split(`09aN:"\#;,-. []{}`, ""), "", "9999999999999999999") {
				agree(t, line[:at]+put+line[at:])
				agree(t, line[:at]+put+line[at+1:])
			}
		}
	}
}

func FuzzPlain(f *testing.F) {
	for _, line := range plainOps {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) { agree(t, line) })
}
