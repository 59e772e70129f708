package conformance

import (
	"bytes"
	"context"
	"fmt"
	"strings"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ordeal-harness/ordeal/drivers/protocol"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

var shareGroup = rule{name: "share-group", check: checkShareGroup,
	requirement: "In a share group it reports records as stored, and only those that it releases come again."}

// checkShareGroup has the driver release each record at offset 0 once, reject those at offset 1, and accept the rest.
func checkShareGroup(ctx context.Context, s *session) error {
	if err := s.broker.shareFromStart(ctx); err != nil {
		return fmt.Errorf("could not be given a group: %w", err)
	}
	if err := s.appendRecords(ctx); err != nil {
		return err
	}
	s.open()
	deliveries := map[[2]int64]int{}
	var failure error
	remaining := partitions * int(s.end+1)
	done := wait.Until(ctx, s.timeout, func() bool {
		var polled int
		polled, failure = s.pollAndAcknowledge(deliveries)
		remaining -= polled
		return failure != nil || remaining <= 0
	})
	if !done {
		s.broken = true
		return fmt.Errorf("had not been delivered %d records, first or released, within %s", remaining, s.timeout)
	}
	if failure == nil {
		_, failure = s.call("close")
	}
	return failure
}

func (s *session) pollAndAcknowledge(deliveries map[[2]int64]int) (polled int, err error) {
	s.startStep()
	s.process.Send("poll")
	var acks strings.Builder
	for ; ; polled++ {
		line, err := s.receive("the answer to poll", protocol.Record, protocol.OK, protocol.Error)
		if err != nil {
			return polled, err
		}
		if line.Word != protocol.Record {
			break
		}
		place := [2]int64{int64(line.Partition), line.Offset}
		deliveries[place]++
		stored := recordAt(line.Partition, line.Offset)
		ack := "accept"
		switch {
		case !bytes.Equal(line.Key, stored.Key) || !bytes.Equal(line.Value, stored.Value):
			s.broken = true
			return polled, fmt.Errorf("reported a record that is not at offset %d", line.Offset)
		case line.Offset == 0 && deliveries[place] == 1:
			ack = "release"
		case deliveries[place] > 2, line.Offset > 0 && deliveries[place] > 1:
			s.broken = true
			return polled, fmt.Errorf("got offset %d again, which it had not been told to release", line.Offset)
		case line.Offset == 1:
			ack = "reject"
		}
		fmt.Fprintf(&acks, " %d %d %s", line.Partition, line.Offset, ack)
	}
	if polled == 0 {
		return 0, nil
	}
	answer, err := s.call("acknowledge" + acks.String())
	if err == nil && answer.Err() != nil {
		err = fmt.Errorf("could not acknowledge: %w", answer.Err())
	}
	return polled, err
}

func (b *broker) shareFromStart(ctx context.Context) error {
	request := kmsg.NewPtrIncrementalAlterConfigsRequest()
	request.Resources = []kmsg.IncrementalAlterConfigsRequestResource{{
		ResourceType: kmsg.ConfigResourceTypeGroupConfig, ResourceName: group,
		Configs: []kmsg.IncrementalAlterConfigsRequestResourceConfig{
			{Name: "share.auto.offset.reset", Value: new("earliest")},
		},
	}}
	_, err := request.RequestWith(ctx, b.writer)
	return err
}
