package history

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"time"

	"github.com/ordeal-harness/ordeal/history/internal/input"
)

type verifiableLine struct {
	Name, Topic, Message string
	Key, Value           *string
	Timestamp            int64
	Sent, Acked          int64
	Success              bool
	Partition            *int32
	Offset               *int64
	Partitions           []struct {
		Topic     string
		Partition int32
		// Offsets is listed by a share consumer alone.
		Offsets []int64
	}
}

func (v *verifiable) take(file *verifiableFile, line *verifiableLine) error {
	const latest = 1 << 42 // milliseconds that still fit a Duration
	file.now = max(file.now, time.Duration(min(line.Timestamp, latest))*time.Millisecond)
	e := Event{Time: file.now, Client: file.name, Topic: v.out.name(line.Topic)}
	placed := line.Partition != nil && line.Offset != nil && line.Topic != ""
	if placed {
		e.Partition = *line.Partition
		e.Offset = max(*line.Offset, NoOffset)
	}
	switch line.Name {
	case "producer_send_error":
		return v.sent(file, line, Event{
			Time: e.Time, Outcome: Unknown, Partition: NoPartition, Offset: NoOffset,
			Text: v.out.name(input.Clip([]byte(line.Message))),
		})
	case "producer_send_success":
		file.acked++
		if placed {
			return v.sent(file, line, Event{Time: e.Time, Outcome: OK, Partition: e.Partition, Offset: e.Offset})
		}
	case "record_data":
		if placed {
			e.Type = Poll
			e.ID = v.record(line).ID
			e.Sum = keySum(line.Key)
			e.Op = v.polls
			v.events = append(v.events, e)
			file.polled = true
			v.printed = true
			return nil
		}
	case "offsets_acknowledged":
		v.acknowledged(file, line)
		return nil
	case "records_consumed":
		if len(line.Partitions) > 0 && line.Partitions[0].Offsets != nil {
			v.acquired(file, line)
		}
		v.polls++
		if !file.polled && len(line.Partitions) > 0 {
			v.silent = file.label
		}
		return nil
	case "partitions_assigned", "partitions_revoked":
		for _, p := range line.Partitions {
			e.Type = Assign
			e.Topic = v.out.name(p.Topic)
			e.Partition = p.Partition
			if line.Name == "partitions_revoked" {
				e.Type = Revoke
			}
			v.events = append(v.events, e)
		}
		return nil
	case "startup_complete": // a file may hold several runs of a consumer
		v.events = append(v.events, Event{Type: Crash, Time: e.Time, Client: file.name})
		return nil
	case "tool_data":
		if line.Acked > file.acked {
			v.events = append(v.events, v.problem(e.Time,
				"%s counts %d acknowledgements, and only %d of its lines show one", file.label, line.Acked, file.acked))
		}
		if 2*line.Acked < line.Sent {
			v.events = append(v.events, v.problem(e.Time,
				"most sends of %s got no acknowledgement: it counts %d for %d sends",
				file.label, line.Acked, line.Sent))
		}
		return nil
	case "shutdown_complete":
		file.prefix = nil
		return nil
	default:
		return nil
	}
	return fmt.Errorf("%s needs a topic, a partition and an offset", line.Name)
}

func (v *verifiable) problem(at time.Duration, format string, args ...any) Event {
	text := fmt.Sprintf(format, args...)
	return Event{Type: Problem, Time: at, Key: v.out.name(ProblemIncomplete), Text: v.out.name(text)}
}

func keySum(key *string) uint32 {
	if key == nil {
		return 1
	}
	return max(crc32.ChecksumIEEE([]byte(*key)), 2)
}

func (v *verifiable) valueOf(line *verifiableLine) verifiableValue {
	return verifiableValue{v.out.name(line.Topic), *cmp.Or(line.Value, new(string))}
}

func (v *verifiable) record(line *verifiableLine) *Event {
	value := v.valueOf(line)
	if v.records[value] == nil {
		send := &Event{Type: Send, ID: uint64(len(v.sends) + 1), Topic: value.topic}
		v.records[value] = send
		v.sends = append(v.sends, send)
	}
	return v.records[value]
}

func (v *verifiable) sent(file *verifiableFile, line *verifiableLine, end Event) error {
	send := v.record(line)
	value := v.valueOf(line)
	prefix, counter, err := value.split()
	switch {
	case err != nil:
		return fmt.Errorf("the value %q does not end in the counter that VerifiableProducer writes",
			input.Clip([]byte(value.text)))
	case send.Client != 0:
		return fmt.Errorf("the value %q was sent before, so the two cannot be told apart; "+
			"give each producer a --value-prefix of its own, and each file once", input.Clip([]byte(value.text)))
	}
	send.Client = file.name
	send.Seq = counter
	send.Value = counter
	send.Sum = keySum(line.Key)
	send.Key = v.out.name(*cmp.Or(line.Key, new(string)))
	end.Type = Sent
	end.ID = send.ID
	v.events = append(v.events, end)
	file.prefix = &prefix
	v.produced = true
	return nil
}
