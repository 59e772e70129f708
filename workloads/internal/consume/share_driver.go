package consume

import (
	"context"
	"fmt"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/drivers/protocol"
	"github.com/ordeal-harness/ordeal/workloads/internal/driverproc"
)

// shareDriver is a library's share consumer, in a child process.
type shareDriver struct {
	member  *member
	process *driverproc.Driver
	topic   string
}

func newShareDriver(m *member) (*shareDriver, error) {
	properties := m.spec.Properties()
	properties["group.id"] = m.group.id
	topic := m.spec.InputTopic(m.env.Topic)
	open := fmt.Sprint(drivers.AsShareConsumer, " ", topic)
	process, err := driverproc.Start(m.env, m.lifetime, m.spec.Client, m.label, open, properties)
	return &shareDriver{member: m, process: process, topic: topic}, err
}

// request gives the driver a command, and returns the records that it reports before its answer.
func (d *shareDriver) request(command string) (fetched []kgo.FetchPartition, err error) {
	d.process.Send(command)
	for {
		line, alive := d.process.Receive(protocol.Record, protocol.OK, protocol.Error)
		if !alive {
			return nil, context.Canceled
		}
		if line.Word != protocol.Record {
			return fetched, line.Err()
		}
		fetched = addRecord(fetched, d.topic, line)
	}
}

func (d *shareDriver) acquire() (kgo.Fetches, error) {
	fetched, err := d.request("poll")
	return kgo.Fetches{{Topics: []kgo.FetchTopic{{Topic: d.topic, Partitions: fetched}}}}, err
}

func (d *shareDriver) acknowledge(acks []acknowledgement) error {
	names := map[kgo.AckStatus]string{kgo.AckAccept: "accept", kgo.AckRelease: "release", kgo.AckReject: "reject"}
	var command strings.Builder
	command.WriteString("acknowledge")
	for _, ack := range acks {
		fmt.Fprintf(&command, " %d %d %s", ack.record.Partition, ack.record.Offset, names[ack.status])
	}
	_, err := d.request(command.String())
	return err
}

func (d *shareDriver) close() {
	if d.member.alive() {
		_, _ = d.request("close") // one that cannot leave its group is gone all the same
	}
	d.process.Close()
}
