"use strict";

const { setTimeout: sleep } = require("node:timers/promises");
const { CompressionTypes, Partitioners } = require("kafkajs");
const { say, number, open } = require("./protocol");

/** @typedef {{id: string, key: Buffer | null, value: Buffer | null, placed?: number}} Message */

// One call of send stays below a broker's message.max.bytes, even if all of it goes to one partition.
const MAX_CALL_BYTES = 950_000;
const RECORD_OVERHEAD = 24;
const CONNECT_TRIES = 100;

/**
 * Notes where the library's partitioner places each message, since send returns only each partition's first offset.
 * @type {import("kafkajs").ICustomPartitioner}
 */
function notingPartitioner() {
  const place = Partitioners.DefaultPartitioner();
  return (args) => {
    const message = /** @type {Message} */ (args.message);
    message.placed ??= place(args);
    return message.placed;
  };
}

/** The library has no buffer, and no order among concurrent sends. So each call takes all that came during the last. */
class Producer {
  /**
   * @param {import("./protocol").Settings} settings
   * @param {string} topic
   */
  constructor(settings, topic) {
    const retries = number(settings, "retries");
    this.client = open(settings).producer({
      createPartitioner: notingPartitioner,
      idempotent: settings["enable.idempotence"] === "true",
      transactionalId: settings["transactional.id"],
      transactionTimeout: number(settings, "transaction.timeout.ms"),
      maxInFlightRequests: number(settings, "max.in.flight.requests.per.connection"),
      metadataMaxAge: number(settings, "metadata.max.age.ms"),
      retry: retries === undefined ? undefined : { retries },
    });
    this.options = {
      topic,
      acks: number(settings, "acks"),
      timeout: number(settings, "request.timeout.ms"),
      compression: settings["compression.type"] === "gzip" ? CompressionTypes.GZIP : CompressionTypes.None,
    };
    /** @type {Message[]} */
    this.waiting = [];
    /** @type {Promise<void> | undefined} */
    this.sending = undefined;
    /** @type {import("kafkajs").Transaction | undefined} */
    this.transaction = undefined;
  }

  /** Waits out a fault that is active while the client starts. */
  async connect() {
    for (let tries = 1; ; tries++) {
      try {
        return await this.client.connect();
      } catch (error) {
        if (tries === CONNECT_TRIES) {
          throw error;
        }
        await sleep(100);
      }
    }
  }

  /** @param {Message} message */
  send(message) {
    this.waiting.push(message);
    this.sending ??= this.sendWaiting();
  }

  async sendWaiting() {
    while (this.waiting.length > 0) {
      const messages = this.takeWaiting();
      try {
        acknowledge(messages, await (this.transaction ?? this.client).send({ ...this.options, messages }));
      } catch (error) {
        messages.forEach(({ id }) => say("failed", id, error));
      }
    }
    this.sending = undefined;
  }

  /** @returns {Message[]} */
  takeWaiting() {
    let bytes = 0;
    const tooMany = this.waiting.findIndex(({ key, value }, index) => {
      bytes += (key?.length ?? 0) + (value?.length ?? 0) + RECORD_OVERHEAD;
      return index > 0 && bytes > MAX_CALL_BYTES;
    });
    return this.waiting.splice(0, tooMany < 0 ? this.waiting.length : tooMany);
  }

  async begin() {
    this.transaction = await this.client.transaction();
  }

  /** @param {boolean} commit */
  async end(commit) {
    if (!this.transaction) {
      throw new Error("no transaction has begun");
    }
    await (commit ? this.transaction.commit() : this.transaction.abort());
  }
}

/**
 * A send that resolves has succeeded for all its messages, even where no broker has given an offset.
 * @param {Message[]} messages
 * @param {import("kafkajs").RecordMetadata[]} written
 */
function acknowledge(messages, written) {
  const next = new Map(written.map(({ partition, baseOffset }) => [partition, Number(baseOffset ?? -1)]));
  for (const { id, placed = -1 } of messages) {
    const offset = next.get(placed) ?? -1;
    say("acked", id, placed, offset);
    if (offset >= 0) {
      next.set(placed, offset + 1);
    }
  }
}

module.exports = { Producer };
