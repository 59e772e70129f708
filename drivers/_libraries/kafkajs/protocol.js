// What the producer and the consumer share: the lines that they say, and their properties.
"use strict";

const { Kafka, logLevel } = require("kafkajs");

/** @typedef {Record<string, string>} Settings */

/** @param {...unknown} words */
function say(...words) {
  process.stdout.write(words.join(" ").replace(/[\r\n]/g, " ") + "\n");
}

/**
 * @param {Buffer | null} data
 * @returns {string}
 */
function encode(data) {
  return data?.length ? data.toString("base64") : "-";
}

/**
 * @param {string} word
 * @returns {Buffer | null}
 */
function decode(word) {
  return word === "-" ? null : Buffer.from(word, "base64");
}

/**
 * Returns a numeric property, or undefined, which keeps the library's default.
 * @param {Settings} settings
 * @param {string} name
 * @returns {number | undefined}
 */
function number(settings, name) {
  return name in settings ? Number(settings[name]) : undefined;
}

/**
 * Reports offset resets, which show only in the library's log.
 * @param {import("kafkajs").LogEntry} entry
 */
function log({ label, log: { message, ...details } }) {
  if (message.startsWith("Offset out of range, resetting")) {
    say("reset", details.partition);
  }
  console.error(label, message, JSON.stringify(details));
}

/**
 * @param {Settings} settings
 * @returns {Kafka}
 */
function open(settings) {
  const backoff = number(settings, "retry.backoff.ms");
  return new Kafka({
    brokers: settings["bootstrap.servers"].split(","),
    clientId: settings["client.id"],
    requestTimeout: number(settings, "request.timeout.ms"),
    // The pause doubles with each try. A second is where Java's stops.
    retry: backoff === undefined ? undefined : { initialRetryTime: backoff, maxRetryTime: Math.max(backoff, 1000) },
    logLevel: logLevel.WARN,
    logCreator: () => log,
  });
}

module.exports = { say, encode, decode, number, open };
