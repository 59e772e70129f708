package cause

import "github.com/ordeal-harness/ordeal/checker/causes"

// library holds the fixes in the words of one client library or framework.
type library struct {
	name  string
	fixes fixes
	// outside is the fix for a repeated effect that is not in Kafka, if the library has one.
	outside []string
}

type fixes map[causes.Code][]string

func javaClient() library {
	safe := []string{"acks=all", "enable.idempotence=true"}
	return library{name: "the Java client", fixes: fixes{
		causes.CommitBeforeEffect:    {"enable.auto.commit=false", "consumer.commitSync() after the batch is done"},
		causes.SendNotAwaited:        {"producer.send(record).get() before consumer.commitSync()"},
		causes.CommitAfterFailedSend: {"retries=2147483647", "get() on each send's Future before the commit"},
		causes.DroppedAtShutdown:     {"consumer.wakeup() at shutdown", "producer.flush() before the last commit"},
		causes.RepeatedBeforeCommit:  {"transactional.id", "producer.sendOffsetsToTransaction(offsets, groupMetadata)"},
		causes.AnswerBeforeAck:       {"producer.send(record).get() before the answer"},
		causes.ReadUncommitted:       {"isolation.level=read_committed"},
		causes.AcksNotAll:            safe,
		causes.NoIdempotence:         safe,
	}}
}

func spring() library {
	safe := []string{"spring.kafka.producer.acks=all", "spring.kafka.producer.properties.enable.idempotence=true"}
	join := []string{"kafkaTemplate.send(record).join() in the listener"}
	return library{name: "Spring for Apache Kafka", fixes: fixes{
		causes.CommitBeforeEffect: {
			"spring.kafka.consumer.enable-auto-commit=false", "Acknowledgment.acknowledge() only after the work",
		},
		causes.SendNotAwaited:        join,
		causes.CommitAfterFailedSend: join,
		causes.DroppedAtShutdown:     {"spring.kafka.listener.immediate-stop=false"},
		causes.ReorderedByWorkers:    {"spring.kafka.listener.concurrency in place of @Async or an executor"},
		causes.RepeatedBeforeCommit:  {"spring.kafka.producer.transaction-id-prefix"},
		causes.AnswerBeforeAck:       {"kafkaTemplate.send(record).join() before the answer"},
		causes.ReadUncommitted:       {"spring.kafka.consumer.isolation-level=read-committed"},
		causes.AcksNotAll:            safe,
		causes.NoIdempotence:         safe,
	}, outside: []string{"@Transactional on the listener, around the id's INSERT and the effect"}}
}

func kafkaStreams() library {
	safe := []string{"producer.acks=all", "producer.enable.idempotence=true"}
	return library{name: "Kafka Streams", fixes: fixes{
		causes.CommitBeforeEffect:    {"finish the work in Processor.process(), or keep it in a state store"},
		causes.SendNotAwaited:        {"KStream.to() in place of a producer of your own"},
		causes.CommitAfterFailedSend: {"a ProductionExceptionHandler that returns FAIL"},
		causes.ReorderedByWorkers:    {"num.stream.threads in place of an executor"},
		causes.RepeatedBeforeCommit:  {"processing.guarantee=exactly_once_v2"},
		causes.StateLost:             {"aggregate(), or a state store with its changelog, in place of a field"},
		causes.ReadUncommitted:       {"consumer.isolation.level=read_committed"},
		causes.AcksNotAll:            safe,
		causes.NoIdempotence:         safe,
	}}
}

func kafkaConnect() library {
	safe := []string{"producer.override.acks=all", "producer.override.enable.idempotence=true"}
	written := []string{"SinkTask.preCommit() returns only the offsets that are written"}
	return library{name: "Kafka Connect", fixes: fixes{
		causes.CommitBeforeEffect:    written,
		causes.DroppedAtShutdown:     written,
		causes.CommitAfterFailedCall: {"errors.tolerance=none", "SinkTask.put() throws RetriableException"},
		causes.ReorderedByWorkers:    {"tasks.max in place of threads in the task"},
		causes.ReadUncommitted:       {"consumer.isolation.level=read_committed in the worker's properties"},
		causes.AcksNotAll:            safe,
		causes.NoIdempotence:         safe,
	}, outside: []string{
		"the connector's idempotent mode, such as insert.mode=upsert with a primary key in a JDBC sink",
		"or offsets kept in the sink, and given to SinkTaskContext.offset() in open()",
	}}
}

func librdkafka() library {
	safe := []string{"acks=all", "enable.idempotence=true"}
	return library{name: "librdkafka", fixes: fixes{
		causes.CommitBeforeEffect:    {"enable.auto.offset.store=false", "store_offsets() after the effect"},
		causes.SendNotAwaited:        {"enable.auto.offset.store=false", "flush() before store_offsets() or commit()"},
		causes.CommitAfterFailedSend: {"enable.idempotence=true", "check each delivery report: flush() hides errors"},
		causes.DroppedAtShutdown:     {"produce() and flush() the last batch before commit() and close()"},
		causes.KeyInTwoPartitions:    {"partitioner=murmur2_random, which is also Java's"},
		causes.RepeatedBeforeCommit:  {"transactional.id", "send_offsets_to_transaction()"},
		causes.AnswerBeforeAck:       {"answer from the delivery report, not after produce()"},
		causes.ReadUncommitted:       {"isolation.level=read_committed"},
		causes.AcksNotAll:            safe,
		causes.NoIdempotence:         safe,
	}}
}

func franzGo() library {
	safe := []string{"kgo.RequiredAcks(kgo.AllISRAcks())", "no kgo.DisableIdempotentWrite()"}
	return library{name: "franz-go", fixes: fixes{
		causes.CommitBeforeEffect:    {"kgo.DisableAutoCommit()", "CommitUncommittedOffsets after the batch is done"},
		causes.SendNotAwaited:        {"ProduceSync, or Flush, before the commit and the next poll"},
		causes.CommitAfterFailedSend: {"no kgo.RecordRetries limit", "check ProduceSync(...).FirstErr()"},
		causes.DroppedAtShutdown:     {"Flush with a context that SIGTERM does not cancel, before the last commit"},
		causes.RepeatedBeforeCommit:  {"kgo.NewGroupTransactSession, with kgo.TransactionalID"},
		causes.AnswerBeforeAck:       {"ProduceSync(...).FirstErr() before the answer"},
		causes.ReadUncommitted:       {"kgo.FetchIsolationLevel(kgo.ReadCommitted())"},
		causes.AcksNotAll:            safe,
		causes.NoIdempotence:         safe,
	}}
}

func sarama() library {
	safe := []string{
		"Producer.RequiredAcks = sarama.WaitForAll", "Producer.Idempotent = true", "Net.MaxOpenRequests = 1",
	}
	return library{name: "sarama", fixes: fixes{
		causes.CommitBeforeEffect:    {"session.MarkMessage after the effect"},
		causes.SendNotAwaited:        {"SyncProducer.SendMessage before session.MarkMessage"},
		causes.CommitAfterFailedSend: {"a higher Producer.Retry.Max", "check SendMessage's error, or read Errors()"},
		causes.DroppedAtShutdown:     {"finish the marked messages before ConsumeClaim returns"},
		causes.RepeatedBeforeCommit:  {"Producer.Transaction.ID", "AddMessageToTxn in place of MarkMessage"},
		causes.AnswerBeforeAck:       {"SyncProducer.SendMessage before the answer"},
		causes.ReadUncommitted:       {"Consumer.IsolationLevel = sarama.ReadCommitted"},
		causes.AcksNotAll:            safe,
		causes.NoIdempotence:         safe,
	}}
}

func kafkaJS() library {
	safe := []string{"producer.send({acks: -1})", "kafka.producer({idempotent: true, maxInFlightRequests: 1})"}
	return library{name: "KafkaJS", fixes: fixes{
		causes.CommitBeforeEffect:    {"await the work in eachMessage, or call resolveOffset after it in eachBatch"},
		causes.SendNotAwaited:        {"await producer.send() in eachMessage"},
		causes.CommitAfterFailedSend: {"let the error of producer.send() leave eachMessage"},
		causes.DroppedAtShutdown:     {"eachBatchAutoResolve: false", "disconnect the consumer before the producer"},
		causes.ReorderedByWorkers:    {"partitionsConsumedConcurrently in place of Promise.all over a batch"},
		causes.RepeatedBeforeCommit:  {"transactionalId", "transaction.sendOffsets()"},
		causes.AnswerBeforeAck:       {"await producer.send() before the answer"},
		causes.ReadUncommitted:       {"kafka.consumer({readUncommitted: false})"},
		causes.AcksNotAll:            safe,
		causes.NoIdempotence:         safe,
	}}
}
