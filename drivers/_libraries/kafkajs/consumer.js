"use strict";

const { EventEmitter, once } = require("node:events");
const { say, encode, number, open } = require("./protocol");

const POLL_TIMEOUT = 50;

/**
 * Turns eachBatch into polls. The handler offers some of its batch, a poll takes that, and the handler goes on when
 * the next poll shows that those records have been processed.
 */
class Consumer {
  /**
   * @param {import("./protocol").Settings} settings
   * @param {string} topic
   */
  constructor(settings, topic) {
    this.settings = settings;
    this.topic = topic;
    this.maxRecords = number(settings, "max.poll.records") ?? 500;
    this.heartbeatInterval = number(settings, "heartbeat.interval.ms") ?? 3000;
    this.client = open(settings).consumer({
      groupId: settings["group.id"],
      readUncommitted: settings["isolation.level"] === "read_uncommitted",
      rackId: settings["client.rack"],
      heartbeatInterval: this.heartbeatInterval,
      sessionTimeout: number(settings, "session.timeout.ms"),
      rebalanceTimeout: number(settings, "rebalance.timeout.ms"),
      metadataMaxAge: number(settings, "metadata.max.age.ms"),
      maxWaitTimeInMs: number(settings, "fetch.max.wait.ms"),
      minBytes: number(settings, "fetch.min.bytes"),
      maxBytes: number(settings, "fetch.max.bytes"),
      maxBytesPerPartition: number(settings, "max.partition.fetch.bytes"),
    });
    /** Emits "offer" when the handler has records, and "poll" when a poll begins or the consumer closes. */
    this.events = new EventEmitter();
    /** @type {(() => void) | undefined} */
    this.offer = undefined;
    /** @type {number[]} */
    this.owned = [];
    /**
     * How many of a partition's next batches may start at a new position. The library can join again while a batch
     * from before is still on its way to the handler.
     * @type {Map<number, number>}
     */
    this.unsettled = new Map();
    /**
     * Why the library has stopped, until it joins again.
     * @type {Error | undefined}
     */
    this.crash = undefined;
    this.closing = false;

    this.client.on(this.client.events.GROUP_JOIN, ({ payload }) => {
      this.crash = undefined;
      this.reassign(payload.memberAssignment[topic] ?? []);
    });
    this.client.on(this.client.events.CRASH, ({ payload }) => {
      const fatal = Object.assign(new Error(String(payload.error)), { name: "fatal" });
      this.crash = payload.restart ? payload.error : fatal;
    });
  }

  /** @param {number[]} partitions */
  reassign(partitions) {
    if (this.owned.length > 0) {
      say("revoked", ...this.owned);
    }
    this.owned = partitions;
    this.unsettled = new Map(partitions.map((partition) => [partition, 2]));
    say("assigned", ...partitions);
  }

  /** Tries again if a fault is active while the client starts. Later, the library restarts by itself. */
  async start() {
    const fromBeginning = this.settings["auto.offset.reset"] === "earliest";
    try {
      await this.client.connect();
      await this.client.subscribe({ topics: [this.topic], fromBeginning });
    } catch (error) {
      console.error(error);
      setTimeout(() => this.start(), 100);
      return;
    }
    await this.client.run({
      autoCommit: this.settings["enable.auto.commit"] === "true",
      autoCommitInterval: number(this.settings, "auto.commit.interval.ms"),
      eachBatchAutoResolve: false,
      eachBatch: (payload) => this.handle(payload),
    });
  }

  /** @param {import("kafkajs").EachBatchPayload} payload */
  async handle({ batch, resolveOffset, heartbeat, isStale, commitOffsetsIfNecessary }) {
    for (let first = 0; first < batch.messages.length && !this.closing; first += this.maxRecords) {
      const messages = batch.messages.slice(first, first + this.maxRecords);
      let taken = false;
      this.offer = () => {
        taken = !isStale();
        if (taken && first === 0) {
          this.announce(batch.partition);
        }
        if (taken) {
          messages.forEach((m) => say("record", batch.partition, m.offset, encode(m.key), encode(m.value)));
        }
      };
      this.events.emit("offer");
      // The library has no heartbeat of its own while a handler runs. An error shows again in the next call.
      const beating = setInterval(() => heartbeat().catch(() => {}), this.heartbeatInterval / 4);
      do {
        await once(this.events, "poll");
      } while (this.offer !== undefined && !this.closing);
      clearInterval(beating);
      if (!taken || isStale()) {
        return;
      }
      resolveOffset(messages[messages.length - 1].offset);
      if (this.settings["enable.auto.commit"] === "true") {
        await commitOffsetsIfNecessary();
      }
      await heartbeat();
    }
  }

  /** @param {number} partition */
  announce(partition) {
    const batches = this.unsettled.get(partition) ?? 0;
    if (batches > 0) {
      this.unsettled.set(partition, batches - 1);
      say("assigned", partition);
    }
  }

  async poll() {
    this.events.emit("poll");
    await new Promise(setImmediate); // the handler must see whether its offer was taken before this poll
    if (!this.offer) {
      await once(this.events, "offer", { signal: AbortSignal.timeout(POLL_TIMEOUT) }).catch(() => {});
    }
    const offer = this.offer;
    this.offer = undefined;
    offer?.();
    this.checkRunning();
  }

  /** @param {string[]} words */
  async commit(words) {
    const offsets = [];
    for (let i = 0; i + 1 < words.length; i += 2) {
      offsets.push({ topic: this.topic, partition: Number(words[i]), offset: words[i + 1] });
    }
    this.checkRunning();
    await this.client.commitOffsets(offsets);
    this.checkRunning();
  }

  /** A consumer that has stopped ignores a commit, without an error. */
  checkRunning() {
    if (this.crash) {
      throw this.crash;
    }
  }

  /**
   * @param {number} partition
   * @param {string} offset
   */
  seek(partition, offset) {
    this.client.seek({ topic: this.topic, partition, offset });
  }

  async close() {
    this.closing = true;
    this.events.emit("poll");
    await this.client.disconnect();
  }
}

module.exports = { Consumer };
