package main

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent/protocol"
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
		"young-0/00.log": 0, "checkpointed-0/00.log": 600, "flushing-0/00.log": 1000,
		metadataTopic + "-0/00.log": 1000, "rolled-0/00.log": 1000, "rolled-0/10.log": 0,
	}
	files := protocol.Files{"data/recovery-point-offset-checkpoint": []byte("0\n1\ncheckpointed 0 6\n")}
	for name := range want {
		files["data/"+name] = segment()
	}
	if err := d.write(files); err != nil {
		t.Fatal(err)
	}
	loss, err := d.loseTail(protocol.Tail{Dir: "data", Percent: 100, Flushed: []string{"flushing"}})
	if err != nil || loss != (protocol.Loss{Logs: 4, Bytes: 2400}) {
		t.Errorf("%+v, %v", loss, err)
	}
	left, _ := d.read("data")
	for name, size := range want {
		if len(left[name]) != size {
			t.Errorf("%s has %d bytes left, want %d", name, len(left[name]), size)
		}
	}
}

func TestAPowerLossTakesRecordsAndNotTheirPadding(t *testing.T) {
	d := newDisk(t.TempDir())
	padded := func(records int) []byte { return append(segment()[:records], make([]byte, 1<<20)...) }
	err := errors.Join(
		d.write(protocol.Files{"data/restarted-0/00.log": padded(400)}),
		d.markFlushed("data"),
		d.write(protocol.Files{
			"data/young-0/00.log":     padded(1000),
			"data/restarted-0/00.log": padded(1000),
			"data/flushing-0/00.log":  padded(1000),
		}))
	if err != nil {
		t.Fatal(err)
	}
	tail := protocol.Tail{Dir: "data", Percent: 50, AllFlushed: true, Unflushed: []string{"young", "restarted"}}
	loss, err := d.loseTail(tail)
	left, _ := d.read("data")
	if err != nil || loss.Bytes != 800 || len(left["young-0/00.log"]) != 500 || len(left["restarted-0/00.log"]) != 700 {
		t.Errorf("%+v, %v", loss, err)
	}
	if wiped, err := d.wipe("data"); wiped != 2200 || err != nil {
		t.Error(wiped, err)
	}
}

func FuzzSegment(f *testing.F) {
	f.Add(segment(), int64(4))
	f.Add(append(segment()[:250], make([]byte, 100)...), int64(math.MaxInt64))
	path := filepath.Join(f.TempDir(), "00.log")
	f.Fuzz(func(t *testing.T, data []byte, offset int64) {
		if err := os.WriteFile(path, data, 0o666); err != nil {
			t.Fatal(err)
		}
		below, err := bytesBelow(path, offset)
		all, _ := bytesBelow(path, math.MaxInt64)
		if err != nil || below < 0 || below > all || all > int64(len(data)) {
			t.Error(below, all, err)
		}
	})
}
