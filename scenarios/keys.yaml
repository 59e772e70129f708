# What each key of a scenario means, by its dotted path. The JSON Schema and the key reference in
# docs/scenarios.md show these texts. The keys of one kind of fault are described in its file in nemesis/.

version: The version of this format.
name: >-
  The name in results and run folders: letters, digits, spaces, dots, hyphens and underscores. The default is the
  file's name.
claim: The guarantee to test.
duration: How long the load lasts.
cluster: The cluster to start.
topic: The topics of the run.
producers: >-
  The producers and their records. A list of up to 8 gives each entry its own client and settings, over the same keys.
  One entry gives keys, key-names, key-weights, distribution, record-size, payload and on-add-partitions for all.
consumers: The consumer groups, at most 8. One group needs no list, and an empty list runs none.
application: Your own program, in place of consumers. A list holds its stages, each of which reads an earlier one.
faults: What breaks, and when.
suites: The suites of verify that a catalogue scenario is in. Every one is in full.
expect: The result that verify asks for. The checker never sees it.
fix: Settings that run --fixed lays over this file, with which it passes.

claim.delivery: How many times each record takes effect.
claim.order: Which records take effect in the order in which they were sent.
claim.allow: Anomalies to allow, whatever delivery and order say.
claim.forbid: Anomalies to forbid, whatever delivery and order say.
claim.max-unavailable: The longest that a partition with a waiting send may acknowledge none.
claim.max-latency: The most that the 99th percentile from a send being due to its answer may be.

cluster.brokers: How many brokers there are. Their node ids count from 1.
cluster.controllers: >-
  How many KRaft controllers or ZooKeeper servers there are: 1 or 3. Their node ids count from 101.
cluster.racks: >-
  The names of the zones. Brokers take them in turn, and so do controllers. Kafka then places the replicas.
cluster.kafka: The Kafka version, if the scenario is about one. It outranks --kafka.
cluster.metadata: Where the cluster keeps its metadata. The default is zookeeper on Kafka 3 and kraft from Kafka 4.
cluster.config: >-
  Any broker setting of that Kafka version, by Kafka's property name, but for those of listeners, security, node ids
  and log folders, which Ordeal sets itself.
cluster.features: >-
  Feature levels to format the cluster with, such as transaction.version: 0.

topic.partitions: How many partitions the topic starts with.
topic.replicas: The replication factor. The default is 3, or the number of brokers if that is less.
topic.config: >-
  Any topic setting of that Kafka version. Unless they are set, min.insync.replicas is 2 where there are 3 replicas or
  more, and segment.ms is 500 under compaction or a short retention. Only the producers' topic removes records.

producers.count: How many producers the entry has, each with a client of its own.
producers.client: >-
  The client library, as NAME or NAME@VERSION (docs/clients.md lists them), or exec:PATH for a driver of your own. It
  outranks --client.
producers.defaults: With library, the client keeps its own defaults in place of config and partitioner.
producers.rate: Records a second, the entry's producers together, or unlimited.
producers.keys: How many entities the records belong to. The default is 64, or as many as key-names lists.
producers.key-names: The entities by name, in place of generated ones. Each gets a record before any gets a second.
producers.key-weights: The relative share of the records for each of key-names.
producers.distribution: >-
  How records spread over the entities. The default is uniform. With zipf the nth gets 1/n of the first one's share.
producers.ownership: >-
  Whether every producer writes every entity, or each entity has one producer, which a list rules out.
producers.record-key: What a record's Kafka key is. Order is judged by entity either way.
producers.record-size: The bytes in a record's value. The default is 100.
producers.payload: >-
  What records say: credits and debits, or created, paid and shipped in turn. The default is statuses if a group has
  a status sink, else amounts.
producers.partitioner: >-
  How a record finds its partition: a hash of its key as in Java (murmur2), librdkafka (crc32) or sarama (fnv1a),
  regardless of its key, or by a custom rule.
producers.delete-percent: The share of records that are tombstones, which delete their key.
producers.threads: How many threads of each producer race to send the records that it has numbered.
producers.on-add-partitions: >-
  With drain, producers pause and consumers catch up before partitions are added, and a driver's producer is then
  replaced by one with new metadata. The default is continue.
producers.handover: Have each producer flush and hand its entities to a new one.
producers.transactions: Send in transactions.
producers.config: Producer settings, by Kafka's property names.

producers.handover.at: When, from the start of the load. The default is half the duration.
producers.handover.partitioner: The new producers' partitioner. The default is the old ones'.

producers.transactions.records: >-
  How many records a transaction holds. One that has been open for a second ends with fewer.
producers.transactions.abort-percent: The share of transactions that are flushed and then aborted on purpose.

producers.config.acks: Who must have a record before it is acknowledged.
producers.config.enable.idempotence: Let brokers drop repeated batches. It is on unless acks or retries rule it out.
producers.config.retries: How often a batch is sent again. The default is no limit.
producers.config.max.in.flight.requests.per.connection: >-
  How many requests may await their answer on one connection. The default is 5.
producers.config.linger.ms: How long a batch waits for more records. The default is 5.
producers.config.batch.size: The most bytes in a batch of several records.
producers.config.compression.type: How batches are compressed.
producers.config.request.timeout.ms: How long a request may go unanswered. The default is 3000.
producers.config.delivery.timeout.ms: How long a record is retried. The default is 120000.
producers.config.retry.backoff.ms: The wait before a retry.
producers.config.metadata.max.age.ms: How often metadata is refreshed, and so how soon new partitions are used.
producers.config.transaction.timeout.ms: How long a transaction may stay open before its coordinator aborts it.

consumers.name: A label for the group, of letters, digits and hyphens. The default is group1, group2 and so on.
consumers.count: How many members the group has. Those beyond the number of partitions stay idle.
consumers.client: The client library, as for producers.
consumers.defaults: With library, the client keeps its own defaults in place of config, and commits in its own way.
consumers.group-type: >-
  With share, the members acquire and acknowledge single records, as from a queue (KIP-932). The default is consumer.
consumers.membership: >-
  How members get partitions: from the coordinator, from it under a fixed group.instance.id, or by dividing them up
  themselves.
consumers.commit: >-
  When and where offsets are stored. The default is after-processing, or auto if enable.auto.commit is true.
consumers.processing: >-
  Who processes a record: the thread that polled it, any worker, or the worker that its entity belongs to.
consumers.workers: How many workers each member's pool has.
consumers.work: How long a record takes to process. A drain leaves this wait out.
consumers.slow-partition: Make one partition run behind the others.
consumers.sink: >-
  What processing does to the group's SQLite file: nothing, add to the entity's balance, or overwrite its status.
consumers.deduplicate: Have the sink drop a record whose id it has seen.
consumers.unfenced: >-
  With commit: in-sink, do not check a record's offset against the stored one, so that a former owner can still
  write.
consumers.on-failure: >-
  What follows a record that fails: pause its partition and try again, send it to a retry topic, pause and take a
  correction from a replay topic if it cannot be decoded, or drop it. In a share group, skip rejects it, and release
  has it delivered again.
consumers.input: The output of an earlier group that this one reads. The default is the producers' topic.
consumers.output: A label for a topic to which processing writes one record for each that it reads.
consumers.abort-percent: >-
  With commit: transactional, the share of transactions that are flushed, aborted on purpose and done again.
consumers.rewind: Seek back once in every partition, on purpose.
consumers.stored-offsets: Store offset 0 in every partition before the group starts, as if it had run before.
consumers.start-at: When the group starts, from the start of the load, as a new reader that has to catch up.
consumers.spared: Keep crashes, freezes, scaling and sink outages away from this group.
consumers.config: Consumer settings, by Kafka's property names.

consumers.slow-partition.partition: Which partition is slow.
consumers.slow-partition.delay: How long its records wait between being polled and being processed.

consumers.rewind.at: When, from the start of the load. The default is half the duration.
consumers.rewind.records: How many offsets to go back in each partition.

consumers.config.group.protocol: The rebalance protocol. consumer is KIP-848.
consumers.config.partition.assignment.strategy: >-
  The classic protocol's assignor, by this name or its Java class. The default is range.
consumers.config.group.remote.assignor: The assignor of KIP-848. The default is uniform.
consumers.config.session.timeout.ms: >-
  How long a silent member of a classic group keeps its partitions. The default is 2000.
consumers.config.heartbeat.interval.ms: How often a member of a classic group sends a heartbeat. The default is 200.
consumers.config.max.poll.interval.ms: >-
  How long a member may take over one poll's records before it leaves its group, and how long a rebalance waits for
  it. The default is 10000.
consumers.config.rebalance.timeout.ms: >-
  How long a rebalance waits for a member whose library has no max.poll.interval.ms. The default is 10000.
consumers.config.max.poll.records: The most records in one poll. A partition with as many unprocessed is paused.
consumers.config.share.record.lock.duration.ms: >-
  How long a share group's member has a record to itself. The default is the brokers', which Ordeal sets to 4000.
consumers.config.share.delivery.count.limit: >-
  How often a share group is given a record before the broker archives it. The default is the brokers', 5.
consumers.config.client.rack: >-
  The members' rack, from whose replicas they then fetch. The run passes only if a follower there has served records.
consumers.config.isolation.level: Whether records of open and aborted transactions are hidden.
consumers.config.auto.offset.reset: Where to start without a stored offset, or with one that is out of range.
consumers.config.enable.auto.commit: >-
  Another way to write commit: auto.
consumers.config.auto.commit.interval.ms: >-
  The period of commit: auto.
consumers.config.fetch.max.wait.ms: How long a broker holds a fetch that has too little to return.
consumers.config.fetch.min.bytes: How much a broker waits for before it answers a fetch.
consumers.config.fetch.max.bytes: The most bytes in one fetch, beyond its first batch. The default is 52428800.
consumers.config.max.partition.fetch.bytes: The most bytes of one partition in one fetch, beyond its first batch.
consumers.config.request.timeout.ms: How long a request may go unanswered. The default is 3000.
consumers.config.retry.backoff.ms: The wait before a retry.
consumers.config.metadata.max.age.ms: How often metadata is refreshed, and so how soon new partitions are read.

application.name: The name of a stage, in reports and in a fault's group. Each of several stages needs one.
application.command: >-
  The program and its arguments, run with no shell from the working directory. With image, the arguments of its
  entry point.
application.image: A Docker image that is present.
application.env: >-
  More environment variables. Here and in command, {{bootstrap}}, {{input}}, {{output}}, {{group}}, {{instance}},
  {{port}} and {{receiver}} are filled in.
application.count: How many instances run.
application.restart: Start an instance again when it exits by itself. Otherwise that ends the run.
application.input: >-
  A fixed name for the topic that it reads, or writes if it is driven. A later stage's default is the output of the one
  before.
application.output: A fixed name for the topic that is {{output}}.
application.group: A fixed name for its consumer group.
application.group-type: Write share if the program reads in a share group (KIP-932). The default is consumer.
application.group-config: >-
  That share group's settings, by Kafka's names, such as share.isolation.level. It starts at the earliest offset.
application.start-timeout: How long it may take to begin work, at the start and after restart-consumers.
application.before: A command that runs to its end before each run, as to start or empty a database.
application.after: A command that runs after each run, however that ended.
application.drive: For a program that produces. Ordeal gives it each record, and its answer is the acknowledgement.
application.drive.http: The URL to which each record is POSTed. A status of 2xx is ok, and all else is unknown.
application.record: >-
  The JSON of an input record, with {{id}}, {{key}}, {{seq}} and {{amount}} filled in. The default has each under
  its name.
application.id-path: Where an output's JSON has its input's id, such as $.order.id. The default is $.id.
application.id-header: The header in which inputs carry their id and outputs repeat it, in place of id-path.
application.patience: >-
  How long a program that has shown that it is done must be quiet, before no missing or second effect is expected.
application.codec: A command that encodes inputs and decodes the records of effects, as for Avro or Protobuf.
application.effects: >-
  Where the program's effects land, each with one source. The default is [{topic: "{{output}}"}].

application.effects.topic: A topic, which is created and read. {{input}} and {{output}} are filled in.
application.effects.sql: A query, each row of which is an effect.
application.effects.database: The database of sql, as postgres://…, mysql://…, sqlite:FILE or $VARIABLE.
application.effects.http: A path that Ordeal serves under {{receiver}}, each call of which is an effect.
application.effects.command: A command that prints all effects so far as JSON lines, and exits.
application.effects.id: An expression for the id of the effect's input. The default is id-path or id-header.
application.effects.when: An expression that holds for the inputs which are owed this effect.
application.effects.check: An expression that must hold for each effect and its input.
application.effects.instead: An input that lands here is owed nowhere else, as in a dead-letter topic.
application.effects.idempotency-key: >-
  An expression. An effect that repeats its value is dropped. For http, the default is the Idempotency-Key header.
application.effects.state: Compare each key's final value with the sum, count or last of its amounts.
application.effects.key: With state, an expression for the key. For a topic, the default is the record's key.
application.effects.value: With state, an expression for the key's value.

faults.kind: What breaks.
faults.target: >-
  A role, resolved at each firing: leader, follower, controller, zookeeper, group-coordinator,
  transaction-coordinator, random, minority, majority or all. Or a node id, or rack:NAME for the nodes of a rack.
faults.at: >-
  When it first fires, from the start of the load. The default is a third of the duration, or a seeded time within
  the first interval of every.
faults.every: Fire again at about this interval.
faults.for: How long each firing lasts before it is repaired.
faults.when: >-
  A moment that each firing waits for: a new leader, a member joining, a commit on its way to the broker, or the
  repair of another fault.
faults.optional: Leave the fault out where the cluster cannot do it.
faults.partition: The partition that leader, follower, move-leader and reassign mean. The default is a seeded choice.

expect.verdict: The verdict. The default is violation if anomalies are listed, and otherwise pass.
expect.anomalies: Anomalies that must be reported as violations. Others may come too.
expect.shows: Anomalies that must be reported as allowed.
