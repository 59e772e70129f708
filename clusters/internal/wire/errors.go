package wire

import (
	"maps"
	"reflect"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Errors are those that Kafka's brokers give to one type of request. An injected error is always one of them: what a
// client does with any other says nothing about the client.
type Errors struct {
	// Retriable errors need no more than a broker that is slow, or is changing its roles. The first is the default.
	Retriable []*kerr.Error
	// Others say something of the client, the log or the group, which need not be so when they are injected.
	Others []*kerr.Error
	// AfterWrite are those that can follow the request's write, and OnlyAfterWrite those that always do.
	AfterWrite, OnlyAfterWrite []*kerr.Error
}

// All returns them with the default first.
func (e Errors) All() []*kerr.Error { return slices.Concat(e.Retriable, e.Others) }

// Requests lists the types of request that a rule can name.
func Requests() []kmsg.Key { return slices.Sorted(maps.Keys(errorsOf)) }

// ErrorsOf returns the errors of a type of request.
func ErrorsOf(key kmsg.Key) Errors { return errorsOf[key] }

// ErrorName returns Kafka's present name for an error.
func ErrorName(e *kerr.Error) string {
	if e == kerr.NotLeaderForPartition {
		return "NOT_LEADER_OR_FOLLOWER"
	}
	return e.Message
}

func list(errors ...*kerr.Error) []*kerr.Error { return errors }

// coordinated returns the errors of a request to a coordinator, with its own retriable ones and others.
func coordinated(retriable []*kerr.Error, others ...*kerr.Error) Errors {
	return Errors{
		Retriable: append(list(kerr.CoordinatorNotAvailable, kerr.NotCoordinator), retriable...),
		Others:    append(others, kerr.UnknownServerError),
	}
}

// written marks a request that a coordinator appends to its log. If that is not replicated in time, or the coordinator
// moves, the client gets an error although the record may survive.
func written(e Errors) Errors {
	e.AfterWrite = list(kerr.CoordinatorNotAvailable, kerr.NotCoordinator, kerr.UnknownServerError)
	return e
}

func ofGroup(retriable []*kerr.Error, others ...*kerr.Error) Errors {
	return coordinated(retriable, append(others, kerr.GroupAuthorizationFailed, kerr.InvalidGroupID)...)
}

func ofMember(retriable []*kerr.Error, others ...*kerr.Error) Errors {
	return ofGroup(retriable, append(others, kerr.UnknownMemberID, kerr.FencedInstanceID)...)
}

func ofCommit(others ...*kerr.Error) Errors {
	return written(ofMember(list(kerr.CoordinatorLoadInProgress, kerr.UnknownTopicOrPartition), append(others,
		kerr.IllegalGeneration, kerr.RebalanceInProgress, kerr.GroupIDNotFound, kerr.UnknownTopicID,
		kerr.OffsetMetadataTooLarge, kerr.InvalidCommitOffsetSize, kerr.TopicAuthorizationFailed)...))
}

func ofTransaction(others ...*kerr.Error) Errors {
	return written(coordinated(list(kerr.CoordinatorLoadInProgress, kerr.ConcurrentTransactions), append(others,
		kerr.ProducerFenced, kerr.InvalidProducerEpoch, kerr.InvalidProducerIDMapping, kerr.InvalidTxnState,
		kerr.TransactionAbortable, kerr.TransactionalIDAuthorizationFailed)...))
}

func ofLeader(retriable []*kerr.Error, others ...*kerr.Error) Errors {
	return Errors{
		Retriable: append(list(kerr.NotLeaderForPartition, kerr.KafkaStorageError, kerr.UnknownTopicOrPartition,
			kerr.FencedLeaderEpoch, kerr.UnknownLeaderEpoch), retriable...),
		Others: append(others, kerr.TopicAuthorizationFailed, kerr.UnknownServerError),
	}
}

var loading = list(kerr.CoordinatorLoadInProgress)

// ofShareSession has the errors that refuse a request whole. With any other, the session's epoch would have moved on.
var ofShareSession = Errors{Retriable: list(kerr.ShareSessionNotFound), Others: list(kerr.GroupAuthorizationFailed)}

var errorsOf = map[kmsg.Key]Errors{
	kmsg.Produce: {
		Retriable: list(kerr.NotEnoughReplicas, kerr.NotLeaderForPartition, kerr.RequestTimedOut,
			kerr.NotEnoughReplicasAfterAppend, kerr.KafkaStorageError, kerr.UnknownTopicOrPartition),
		Others: list(kerr.CorruptMessage, kerr.InvalidRecord, kerr.InvalidTimestamp, kerr.MessageTooLarge,
			kerr.RecordListTooLarge, kerr.UnsupportedCompressionType, kerr.InvalidTopicException, kerr.UnknownTopicID,
			kerr.OutOfOrderSequenceNumber, kerr.UnknownProducerID, kerr.InvalidProducerEpoch,
			kerr.InvalidProducerIDMapping, kerr.InvalidTxnState, kerr.ConcurrentTransactions, kerr.TransactionAbortable,
			kerr.TransactionalIDAuthorizationFailed, kerr.TopicAuthorizationFailed, kerr.ClusterAuthorizationFailed,
			kerr.UnknownServerError),
		AfterWrite: list(kerr.RequestTimedOut, kerr.NotEnoughReplicasAfterAppend, kerr.NotLeaderForPartition,
			kerr.KafkaStorageError, kerr.UnknownServerError),
		OnlyAfterWrite: list(kerr.RequestTimedOut, kerr.NotEnoughReplicasAfterAppend),
	},
	kmsg.Fetch: ofLeader(nil, kerr.OffsetOutOfRange, kerr.OffsetNotAvailable, kerr.ReplicaNotAvailable,
		kerr.UnknownTopicID, kerr.CorruptMessage),
	kmsg.ListOffsets:          ofLeader(list(kerr.OffsetNotAvailable, kerr.LeaderNotAvailable), kerr.RequestTimedOut),
	kmsg.OffsetForLeaderEpoch: ofLeader(nil),
	kmsg.Metadata: {
		Retriable: list(kerr.LeaderNotAvailable),
		Others:    list(kerr.UnknownTopicOrPartition, kerr.TopicAuthorizationFailed),
	},
	kmsg.FindCoordinator: {
		Retriable: list(kerr.CoordinatorNotAvailable),
		Others:    list(kerr.GroupAuthorizationFailed, kerr.TransactionalIDAuthorizationFailed),
	},
	kmsg.JoinGroup: ofMember(list(kerr.CoordinatorLoadInProgress, kerr.RebalanceInProgress),
		kerr.InconsistentGroupProtocol, kerr.InvalidSessionTimeout, kerr.GroupMaxSizeReached),
	// A coordinator that is loading tells a SyncGroup to join again, and lets a Heartbeat succeed.
	kmsg.SyncGroup:  ofMember(list(kerr.RebalanceInProgress), kerr.IllegalGeneration, kerr.InconsistentGroupProtocol),
	kmsg.Heartbeat:  ofMember(list(kerr.RebalanceInProgress), kerr.IllegalGeneration),
	kmsg.LeaveGroup: ofMember(loading),
	kmsg.ConsumerGroupHeartbeat: written(ofMember(loading, kerr.FencedMemberEpoch, kerr.UnreleasedInstanceID,
		kerr.UnsupportedAssignor, kerr.GroupMaxSizeReached, kerr.GroupIDNotFound, kerr.TopicAuthorizationFailed)),
	kmsg.ShareGroupHeartbeat: written(ofGroup(loading, kerr.UnknownMemberID, kerr.FencedMemberEpoch,
		kerr.GroupMaxSizeReached, kerr.GroupIDNotFound, kerr.TopicAuthorizationFailed)),
	kmsg.ShareFetch:       ofShareSession,
	kmsg.ShareAcknowledge: ofShareSession,
	kmsg.OffsetCommit:     ofCommit(kerr.StaleMemberEpoch),
	kmsg.TxnOffsetCommit: ofCommit(kerr.InvalidProducerEpoch, kerr.InvalidProducerIDMapping, kerr.InvalidTxnState,
		kerr.ConcurrentTransactions, kerr.TransactionAbortable, kerr.TransactionalIDAuthorizationFailed),
	kmsg.OffsetFetch: ofGroup(list(kerr.CoordinatorLoadInProgress, kerr.UnstableOffsetCommit),
		kerr.UnknownMemberID, kerr.StaleMemberEpoch, kerr.TopicAuthorizationFailed),
	kmsg.InitProducerID:     ofTransaction(kerr.InvalidTransactionTimeout, kerr.ClusterAuthorizationFailed),
	kmsg.AddPartitionsToTxn: ofTransaction(kerr.UnknownTopicOrPartition, kerr.TopicAuthorizationFailed),
	kmsg.AddOffsetsToTxn:    ofTransaction(kerr.GroupAuthorizationFailed),
	kmsg.EndTxn:             ofTransaction(),
}

// introduced holds, for an error that older requests never get, the first version that does, and the error of those
// before it.
var introduced = map[*kerr.Error]struct {
	since  map[kmsg.Key]int16
	before *kerr.Error
}{
	kerr.KafkaStorageError:  {map[kmsg.Key]int16{kmsg.Produce: 4, kmsg.Fetch: 6}, kerr.NotLeaderForPartition},
	kerr.OffsetNotAvailable: {map[kmsg.Key]int16{kmsg.ListOffsets: 5}, kerr.LeaderNotAvailable},
	kerr.StaleMemberEpoch:   {map[kmsg.Key]int16{kmsg.OffsetCommit: 9}, kerr.IllegalGeneration},
	kerr.UnknownTopicID: {
		map[kmsg.Key]int16{kmsg.Produce: 13, kmsg.Fetch: 13, kmsg.OffsetCommit: 10, kmsg.TxnOffsetCommit: 6},
		kerr.UnknownTopicOrPartition,
	},
	kerr.ProducerFenced: {
		map[kmsg.Key]int16{kmsg.InitProducerID: 4, kmsg.AddPartitionsToTxn: 2, kmsg.AddOffsetsToTxn: 2, kmsg.EndTxn: 2},
		kerr.InvalidProducerEpoch,
	},
	kerr.TransactionAbortable: {
		map[kmsg.Key]int16{
			kmsg.Produce: 11, kmsg.InitProducerID: 5, kmsg.AddPartitionsToTxn: 5, kmsg.AddOffsetsToTxn: 4,
			kmsg.EndTxn: 4, kmsg.TxnOffsetCommit: 4,
		},
		kerr.InvalidTxnState,
	},
}

// errorFor returns the error that a broker would give to this very request, in the state that wanted stands for. It is
// nil if the request would succeed then.
func errorFor(request kmsg.Request, wanted *kerr.Error) *kerr.Error {
	if request.GetVersion() < introduced[wanted].since[kmsg.Key(request.Key())] {
		return introduced[wanted].before
	}
	is := func(errors ...*kerr.Error) bool { return slices.Contains(errors, wanted) }
	switch r := request.(type) {
	case *kmsg.ProduceRequest:
		if is(kerr.ConcurrentTransactions) && (r.Version < 12 || r.TransactionID == nil) {
			return errorFor(r, kerr.NotEnoughReplicas)
		}
		// With acks=1 it waits for no replica, and fails only if the leader changes.
		if is(kerr.NotEnoughReplicas, kerr.NotEnoughReplicasAfterAppend, kerr.RequestTimedOut) && r.Acks != -1 {
			return kerr.NotLeaderForPartition
		}
	case *kmsg.FetchRequest, *kmsg.ListOffsetsRequest, *kmsg.OffsetForLeaderEpochRequest:
		if is(kerr.FencedLeaderEpoch, kerr.UnknownLeaderEpoch) && !namesLeaderEpoch(r) {
			return kerr.NotLeaderForPartition
		}
	case *kmsg.InitProducerIDRequest:
		// Any broker gives out an id for a producer without transactions, once it has a block of them.
		ofCoordinator := is(kerr.CoordinatorNotAvailable, kerr.NotCoordinator, kerr.ConcurrentTransactions)
		if ofCoordinator && r.TransactionalID == nil {
			return kerr.CoordinatorLoadInProgress
		}
	case *kmsg.OffsetFetchRequest:
		if is(kerr.UnstableOffsetCommit) && !r.RequireStable {
			return nil
		}
	case *kmsg.ShareFetchRequest:
		if is(kerr.ShareSessionNotFound) && r.ShareSessionEpoch == 0 { // it opens one
			return nil
		}
	}
	return wanted
}

// namesLeaderEpoch says whether a request has the broker check the leader's epoch of its first partition.
func namesLeaderEpoch(request kmsg.Request) bool {
	topics := reflect.ValueOf(request).Elem().FieldByName("Topics")
	if topics.Len() == 0 {
		return false
	}
	partitions := topics.Index(0).FieldByName("Partitions")
	return partitions.Len() > 0 && partitions.Index(0).FieldByName("CurrentLeaderEpoch").Int() >= 0
}
