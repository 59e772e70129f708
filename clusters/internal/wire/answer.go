package wire

import (
	"reflect"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// refusal builds the response with which a broker would refuse a request. It returns nil for one that names no
// partition to carry the error, such as the Fetch of an idle fetch session.
func refusal(request kmsg.Request, code int16) kmsg.Response {
	switch r := request.(type) {
	case *kmsg.FindCoordinatorRequest:
		response := &kmsg.FindCoordinatorResponse{Version: r.Version, ErrorCode: code, NodeID: -1, Port: -1}
		for _, key := range r.CoordinatorKeys {
			response.Coordinators = append(response.Coordinators,
				kmsg.FindCoordinatorResponseCoordinator{Key: key, ErrorCode: code, NodeID: -1, Port: -1})
		}
		return response
	case *kmsg.ShareFetchRequest:
		return &kmsg.ShareFetchResponse{Version: r.Version, ErrorCode: code}
	case *kmsg.ShareAcknowledgeRequest:
		return &kmsg.ShareAcknowledgeResponse{Version: r.Version, ErrorCode: code}
	case *kmsg.OffsetFetchRequest:
		ofPartition := code == kerr.UnstableOffsetCommit.Code || code == kerr.TopicAuthorizationFailed.Code
		if r.Version >= 2 && !ofPartition {
			response := &kmsg.OffsetFetchResponse{Version: r.Version, ErrorCode: code}
			for _, g := range r.Groups {
				response.Groups = append(response.Groups,
					kmsg.OffsetFetchResponseGroup{Group: g.Group, ErrorCode: code})
			}
			return response
		}
	}
	response := request.ResponseKind()
	if !refuse(reflect.ValueOf(request).Elem(), reflect.ValueOf(response).Elem(), code) {
		return nil
	}
	return response
}

// levels are the lists in which Kafka's messages nest. Their fields are named alike too, which spares a function for
// each type of request.
var levels = []string{"Coordinators", "Groups", "Topics", "Partitions"}

// refuse gives out the topics and partitions of in, puts the error on the innermost level, and says whether there was
// one.
func refuse(in, out reflect.Value, code int16) (carried bool) {
	out.Addr().Interface().(interface{ Default() }).Default()
	if in.Kind() == reflect.Int32 {
		out.FieldByName("Partition").Set(in)
		setError(out, code)
		return true
	}
	for _, name := range []string{"Group", "MemberID", "Topic", "TopicID", "Partition"} {
		from, to := in.FieldByName(name), out.FieldByName(name)
		if from.IsValid() && to.IsValid() && from.Type() == to.Type() {
			to.Set(from)
		}
	}
	nests := false
	for _, name := range levels {
		from, to := in.FieldByName(name), out.FieldByName(name)
		if !from.IsValid() || !to.IsValid() {
			continue
		}
		nests = true
		to.Set(reflect.MakeSlice(to.Type(), from.Len(), from.Len()))
		for i := range from.Len() {
			carried = refuse(from.Index(i), to.Index(i), code) || carried
		}
	}
	if !nests {
		setError(out, code)
	}
	return carried || !nests
}

// setError also gives the other fields the values that they have beside an error.
func setError(out reflect.Value, code int16) {
	out.FieldByName("ErrorCode").SetInt(int64(code))
	for _, name := range []string{"BaseOffset", "Offset", "HighWatermark", "ProducerEpoch"} {
		if field := out.FieldByName(name); field.IsValid() {
			field.SetInt(-1)
		}
	}
	switch part := out.Addr().Interface().(type) {
	case *kmsg.FetchResponseTopicPartition:
		part.RecordBatches = []byte{} // librdkafka drops a response whose records are null, and never reads its error.
	case *kmsg.OffsetFetchResponseTopicPartition:
		part.Metadata = new("")
	case *kmsg.OffsetFetchResponseGroupTopicPartition:
		part.Metadata = new("")
	}
}

// spoilMetadata puts an error on the topics of a broker's response, and says whether it had any. The brokers stay.
func spoilMetadata(request *kmsg.MetadataRequest, response *kmsg.MetadataResponse, code int16) (spoilt bool) {
	var kept []kmsg.MetadataResponseTopic
	for _, t := range response.Topics {
		switch {
		case t.IsInternal || t.ErrorCode != 0:
			kept = append(kept, t)
			continue
		case code == kerr.LeaderNotAvailable.Code:
			for i := range t.Partitions {
				t.Partitions[i].ErrorCode, t.Partitions[i].Leader = code, -1
			}
			kept = append(kept, t)
		case len(request.Topics) > 0: // A list of all topics just lacks it.
			t.ErrorCode, t.Partitions = code, nil
			kept = append(kept, t)
		}
		spoilt = true
	}
	response.Topics = kept
	return spoilt
}

// succeeded says whether a response reports that at least part of its request took effect.
// Dropping any other response would not leave the client unsure of something that happened.
func succeeded(h header, body []byte) bool {
	granted, _ := outcomes(h, body)
	return granted > 0
}

// outcomes counts the parts of a request that a response grants and refuses.
func outcomes(h header, body []byte) (granted, refused int) {
	response := kmsg.ResponseForKey(h.key)
	if response == nil {
		return 0, 0
	}
	response.SetVersion(h.version)
	if response.ReadFrom(body) != nil {
		return 0, 0
	}
	return countOutcomes(reflect.ValueOf(response).Elem())
}

func countOutcomes(v reflect.Value) (granted, refused int) {
	if code := v.FieldByName("ErrorCode"); code.IsValid() && code.Int() != 0 {
		return 0, 1
	}
	nests := false
	for _, name := range levels {
		parts := v.FieldByName(name)
		// Until version 4, the only coordinator is at the top.
		nests = nests || parts.IsValid() && (name != "Coordinators" || parts.Len() > 0)
		for i := 0; parts.IsValid() && i < parts.Len(); i++ {
			g, r := countOutcomes(parts.Index(i))
			granted, refused = granted+g, refused+r
		}
	}
	if !nests {
		return 1, 0
	}
	return granted, refused
}
