package protocol

import (
	"reflect"
	"testing"
)

func TestLines(t *testing.T) {
	for text, want := range map[string]Line{
		"ok\r":                  {Word: OK},
		"acked 7 2 -1":          {Word: Acked, ID: 7, Partition: 2, Offset: -1},
		"failed 7 it is late":   {Word: Failed, ID: 7, Text: "it is late"},
		"setting acks LTE=":     {Word: Setting, Text: "acks", Value: []byte("-1")},
		"ignored ack":           {Word: Ignored, Text: "ack"},
		"aborted it is fenced":  {Word: Aborted, Text: "it is fenced"},
		"assigned":              {Word: Assigned},
		"revoked 0 2":           {Word: Revoked, Partitions: []int32{0, 2}},
		"record 1 9 - aGVsbG8=": {Word: Record, Partition: 1, Offset: 9, Value: []byte("hello")},
	} {
		if got, valid := parse(text); !valid || !reflect.DeepEqual(got, want) {
			t.Errorf("%q gives %+v", text, got)
		}
	}
	for _, text := range []string{
		"", "hello", "ok then", "acked 7 2", "acked 0 1 1", "acked 7 2 3 4",
		"record 1 -1 - -", "record 1 1 -", "record 1 1 - ?", "assigned x", "revoked 4294967296", "setting acks",
	} {
		if _, valid := parse(text); valid {
			t.Errorf("%q is valid", text)
		}
	}
}

func FuzzLine(f *testing.F) {
	for _, seed := range []string{"acked 7 2 -1", "failed 7 late", "revoked 0 2", "record 1 9 - aGk="} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if l, valid := parse(text); valid && (l.Offset < -1 || l.Partition < -1) {
			t.Errorf("%+v", l)
		}
	})
}
