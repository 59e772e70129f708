package agent

import (
	"bytes"
	"encoding/binary"
	"testing"
)

// segment holds ten batches of one record and 100 bytes.
func segment() (data []byte) {
	for offset := range uint64(10) {
		data = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint64(data, offset), 88)
		data = append(data, bytes.Repeat([]byte{1}, 88)...)
	}
	return data
}

func TestAPowerLossTakesNothingThatKafkaFlushed(t *testing.T) {
	d := newDisk(t.TempDir())
	want := map[string]int{
		"young-0/00.log": 0, "checkpointed-0/00.log": 600, "flushing-0/00.log": 1000, metadataTopic + "-0/00.log": 1000,
		"rolled-0/00.log": 1000, "rolled-0/10.log": 0,
	}
	files := Files{"data/recovery-point-offset-checkpoint": []byte("0\n1\ncheckpointed 0 6\n")}
	for name := range want {
		files["data/"+name] = segment()
	}
	if err := d.write(files); err != nil {
		t.Fatal(err)
	}
	loss, err := d.loseTail(Tail{Dir: "data", Percent: 100, Flushed: []string{"flushing"}})
	if err != nil || loss != (Loss{Logs: 4, Bytes: 2400}) {
		t.Errorf("%+v, %v", loss, err)
	}
	left, _ := d.read("data")
	for name, size := range want {
		if len(left[name]) != size {
			t.Errorf("%s has %d bytes left, want %d", name, len(left[name]), size)
		}
	}
}
