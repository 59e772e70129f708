// Package history holds what clients saw during a run, and reads and writes it.
//
// A history is a [Header] and a list of [Event]s in real-time order. An operation is invoked by
// one event and ended by another, as [OK], [Fail] or [Unknown]; one that never ends is unknown.
// Strings travel as [Name]s, so an Event holds no pointer. A [Writer] records the native format,
// [Export] prints JSON Lines, and [Open] reads those two, Jepsen's and Maelstrom's EDN, and the
// output of Kafka's VerifiableProducer and VerifiableConsumer.
//
// # Versions
//
// The header says what the cluster can do, which traits each fault has and whose settings each
// scope holds, so a reader needs to know no name. Version 1 had only the names. A [Reader] fills in
// the fields for it with [FromVersion1], and leaves its events as they are.
//
// # Imported histories
//
// An imported history has Cluster.Kind "imported", no Groups and no Faults. It has no final read
// (Read, LogEnd, ReadEnd), so its log is what its polls returned: an acknowledged record that was
// never polled is lost if a consumer read past its offset, and unseen otherwise. It has no
// Process, Commit, EndOffset, GroupOffset, State or Probe, and Group is always empty. Its one
// Phase is PhaseEnd, last, unless it is truncated. Its times never go back.
//
// IDs count from 1 without large gaps. A polled record that nobody sent has an ID and no Send.
// A Poll need not follow an Assign. Assign, Revoke, Seek and Crash all mean that the consumer's
// next record in that partition may be any; without one, it is the next in the log. The Offset of
// a Seek is NoOffset, or 0 for one to the beginning, and the generation of an Assign is 0.
//
// # Jepsen and Maelstrom
//
// Origin is [OriginJepsen]. The claim is at-least-once, partition order, forbid duplicate-write.
//
// A key becomes partition 0 of a topic named as EDN spells the key (3, "8", :x), and is the
// record's Key too. A key and a value together make an ID. A Send's Value is Jepsen's value if
// that is an integer; otherwise its Text is. Sum is 0. Seq counts a process's sends, and process 3
// is the client "process 3". An operation with several micro-operations, a send among them, is a
// transaction, and its events carry a Txn.
//
//	:invoke of :send, :poll, :txn   a Send for each send; then, for a transaction, TxnCommit
//	its completion                  a Sent for each send; a Poll for each record, with one Op for
//	                                each [:poll ...]; then, for a transaction, TxnEnd
//	  :ok                           Sent and TxnEnd are OK; the offset nil is NoOffset
//	  :fail                         Sent is Fail with NoOffset; TxnEnd is Fail
//	  :info                         Sent and TxnEnd are Unknown, but in a transaction a send that
//	                                got an offset is OK; an Unknown Sent keeps any offset it got
//	:ok of :assign, :subscribe      Revoke for each key given up, Assign for each new one; a key
//	                                that stays keeps its position; :seek-to-beginning? gives each an
//	                                Assign and a Seek
//	any :info of a client           after the above, Crash (:crash is just this)
//	an operation of the nemesis     FaultStart (Value -1, Key the :f), FaultProof when it
//	                                completes, FaultEnd at its repair
//
// The history does not say when a commit began, so TxnCommit comes as early as it could have,
// and the only provable uncommitted read is a Poll with the Txn of its own Send. Polls that
// completed inside a :fail or :info operation can show bad data, and prove no survival.
// They carry that Outcome (other polls carry none), and a Seek follows, since the client may roll
// back. A Seek also precedes each poll of a key that the operation's :rebalance-log names, and
// each operation's first poll of a key by a subscriber, whose partitions move unannounced.
// A Poll's Offset is NoOffset if the history gives nil.
//
// Other operations, such as :debug-topic-partitions, give no events. Final polls are polls like
// any other. Maelstrom's commit_offsets and list_committed_offsets happen inside its polls and
// assigns, and are not recorded. The format does not say whether an operation ran as a Kafka
// transaction, so it cannot show a torn one, nor anything about processing, groups or stalls.
//
// # VerifiableProducer and VerifiableConsumer
//
// Origin is [OriginVerifiable]. The claim is at-least-once, partition order.
//
// Each process is a client, named after its file. A topic and a value together make an ID. Seq and
// Value are the counter in the value, Key is the Kafka key, and Sum is a checksum of that key.
//
//	producer_send_success   Send, and Sent OK (NoOffset with acks=0)
//	producer_send_error     Send, and Sent Unknown: a send that timed out may be in the log
//	record_data             Poll, with one Op up to the next records_consumed
//	partitions_assigned     Assign
//	partitions_revoked      Revoke
//	records_consumed        of VerifiableShareConsumer: ShareAcquire, and its Polls are SharedPolls
//	offsets_acknowledged    ShareAck
//
// A producer prints nothing when a send starts, and each process has its own clock. So every Send
// comes at the start, at time 0, and only Seq orders sends. The other events are merged by their
// timestamps, which serves plots and proves nothing. A polled value that a killed producer may
// have had in flight gets a Send and no Sent. What keeps the files from proving a pass, such as a
// consumer without --verbose, is a Problem. The format cannot show real-time order, transactions,
// processing, groups or stalls.
package history
