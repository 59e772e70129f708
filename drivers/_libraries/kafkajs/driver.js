// The driver of KafkaJS. docs/clients.md describes its line protocol.
"use strict";

const { createInterface } = require("node:readline");
const { version } = require("kafkajs/package.json");
const { Consumer } = require("./consumer");
const { Producer } = require("./producer");
const { say, decode } = require("./protocol");

/** @param {() => unknown} action */
async function answer(action) {
  try {
    await action();
    say("ok");
  } catch (error) {
    say("error", error);
  }
}

/**
 * @template T
 * @param {T | undefined} client
 * @returns {T}
 */
function opened(client) {
  if (client === undefined) {
    throw new Error("the command's client has not been opened");
  }
  return client;
}

async function main() {
  /** @type {import("./protocol").Settings} */
  let settings = {};
  /** @type {Producer | undefined} */
  let producer;
  /** @type {Consumer | undefined} */
  let consumer;
  say("ready", version);
  for await (const line of createInterface({ input: process.stdin })) {
    const [command, ...words] = line.split(" ");
    switch (command) {
      case "set":
        settings[words[0]] = words[1];
        break;
      case "producer":
      case "output":
        producer = new Producer(settings, words[0]);
        settings = {};
        await producer.connect();
        break;
      case "consumer":
        consumer = new Consumer(settings, words[0]);
        void consumer.start();
        break;
      case "send":
        opened(producer).send({ id: words[0], key: decode(words[1]), value: decode(words[2]) });
        break;
      case "begin":
        await answer(() => opened(producer).begin());
        break;
      case "end":
        await answer(() => opened(producer).end(words[0] === "commit"));
        break;
      // A pool's sends must not wait for a poll or a commit.
      case "poll":
        void answer(() => opened(consumer).poll());
        break;
      case "commit":
        void answer(() => opened(consumer).commit(words));
        break;
      case "seek":
        await answer(() => opened(consumer).seek(Number(words[0]), words[1]));
        break;
      case "close":
        await answer(() => opened(consumer).close());
        break;
      default:
        throw new Error(`unknown command ${command}`);
    }
  }
  await producer?.sending;
  process.exit(0);
}

void main();
