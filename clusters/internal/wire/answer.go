package wire

import (
	"reflect"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// Requests lists the request types that a rule can name. Each can be answered with an error.
func Requests() []kmsg.Key {
	return []kmsg.Key{
		kmsg.Produce, kmsg.Fetch, kmsg.ListOffsets, kmsg.OffsetCommit, kmsg.JoinGroup, kmsg.SyncGroup,
		kmsg.Heartbeat, kmsg.LeaveGroup, kmsg.ConsumerGroupHeartbeat, kmsg.InitProducerID,
		kmsg.AddOffsetsToTxn, kmsg.TxnOffsetCommit, kmsg.EndTxn,
	}
}

// refusal builds the response with which a broker would refuse a request. It returns nil for a
// request that it cannot read, and for one that names no partition to carry the error, such as the
// Fetch of an idle fetch session.
func refusal(h header, body []byte, code int16) []byte {
	req := kmsg.RequestForKey(h.key)
	if req == nil || h.version < 0 || h.version > req.MaxVersion() {
		return nil
	}
	req.SetVersion(h.version)
	if req.ReadFrom(body) != nil {
		return nil
	}
	resp := req.ResponseKind()
	if !refuse(reflect.ValueOf(req).Elem(), reflect.ValueOf(resp).Elem(), code) {
		return nil
	}
	return h.responseFrame(resp)
}

// refuse gives out the topics and partitions of in, puts the error on the innermost level, and says
// whether there was one. Kafka's messages name these fields alike, which spares a function for each
// request type.
func refuse(in, out reflect.Value, code int16) (carried bool) {
	out.Addr().Interface().(interface{ Default() }).Default()
	for _, name := range []string{"Topic", "TopicID", "Partition"} {
		if from, to := in.FieldByName(name), out.FieldByName(name); from.IsValid() && to.IsValid() {
			to.Set(from)
		}
	}
	for _, name := range []string{"Topics", "Partitions"} {
		from, to := in.FieldByName(name), out.FieldByName(name)
		if !from.IsValid() || !to.IsValid() {
			continue
		}
		to.Set(reflect.MakeSlice(to.Type(), from.Len(), from.Len()))
		for i := range from.Len() {
			carried = refuse(from.Index(i), to.Index(i), code) || carried
		}
		return carried
	}
	out.FieldByName("ErrorCode").SetInt(int64(code))
	if fetched, ok := out.Addr().Interface().(*kmsg.FetchResponseTopicPartition); ok {
		// librdkafka drops a response whose records are null, and never reads its error.
		fetched.HighWatermark = -1
		fetched.RecordBatches = []byte{}
	}
	return true
}

// succeeded says whether a response reports that at least part of its request took effect.
// Dropping any other response would not leave the client unsure of something that happened.
func succeeded(h header, body []byte) bool {
	resp := kmsg.ResponseForKey(h.key)
	if resp == nil {
		return false
	}
	resp.SetVersion(h.version)
	return resp.ReadFrom(body) == nil && anySuccess(reflect.ValueOf(resp).Elem())
}

func anySuccess(v reflect.Value) bool {
	if code := v.FieldByName("ErrorCode"); code.IsValid() && code.Int() != 0 {
		return false
	}
	for _, name := range []string{"Topics", "Partitions"} {
		parts := v.FieldByName(name)
		if !parts.IsValid() {
			continue
		}
		for i := range parts.Len() {
			if anySuccess(parts.Index(i)) {
				return true
			}
		}
		return false
	}
	return true
}
