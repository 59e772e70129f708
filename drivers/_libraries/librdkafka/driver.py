"""The driver of librdkafka, through confluent-kafka. docs/clients.md describes its line protocol."""

import base64
import logging
import os
import re
import sys
import threading
import time
import traceback
from collections.abc import Callable
from functools import partial
from typing import Any

import confluent_kafka as kafka

# Java's names that librdkafka spells otherwise, or (None) lacks.
NAMES: dict[str, str | None] = {
    "fetch.max.wait.ms": "fetch.wait.max.ms",
    "metadata.max.age.ms": "topic.metadata.refresh.interval.ms",
    "max.poll.records": None,
    "request.timeout.ms": "socket.timeout.ms",
}
VALUES: dict[str, str] = {
    "murmur2": "murmur2_random",
    "crc32": "consistent_random",
    "fnv1a": "fnv1a_random",
    "sticky": "random",
    "round-robin": "roundrobin",
}
POLL_TIMEOUT = 0.05
TRANSACTION_TIMEOUT = 30
STDOUT_LOCK = threading.Lock()


def say(*words: object) -> None:
    with STDOUT_LOCK:
        print(" ".join(map(str, words)).replace("\n", " "), flush=True)


def encode(data: bytes | None) -> str:
    return base64.b64encode(data).decode() if data else "-"


def decode(word: str) -> bytes | None:
    return None if word == "-" else base64.b64decode(word)


class AbortedError(Exception):
    """A transaction was aborted in place of its commit."""


def answer(action: Callable[[], object]) -> None:
    try:
        action()
    except AbortedError as error:
        say("aborted", error)
    except kafka.KafkaException as error:
        say("error", error)
    else:
        say("ok")


def translate(settings: dict[str, str]) -> dict[str, Any]:
    named = {NAMES.get(name, name): value for name, value in settings.items()}
    return {name: VALUES.get(value, value) for name, value in named.items() if name}


class Producer:
    def __init__(self, settings: dict[str, str], topic: str) -> None:
        # To librdkafka, request.timeout.ms is only the broker's side of the time-out.
        brokers = {name: value for name, value in settings.items() if name == "request.timeout.ms"}
        self.client: Any = kafka.Producer(translate(settings) | brokers)
        self.topic = topic
        self.transactions_initialized = False
        threading.Thread(target=self.serve_callbacks, daemon=True).start()

    def serve_callbacks(self) -> None:
        while True:
            try:
                self.client.poll(POLL_TIMEOUT)
            except (kafka.KafkaException, SystemError) as error:
                print(error, file=sys.stderr)  # a fatal error fails every send too

    def send(self, send_id: str, key: bytes | None, value: bytes | None) -> None:
        first_outcome = threading.Lock()

        def ended(error: object, message: Any) -> None:
            if not first_outcome.acquire(blocking=False):
                return
            if error:
                say("failed", send_id, error)
            else:
                offset = message.offset()
                say("acked", send_id, message.partition(), -1 if offset is None else max(offset, -1))

        try:
            self.client.produce(self.topic, key=key, value=value, on_delivery=ended)
        except (BufferError, kafka.KafkaException) as error:
            ended(error, None)

    def init_transactions(self) -> None:
        if not self.transactions_initialized:
            self.client.init_transactions(TRANSACTION_TIMEOUT)
            self.transactions_initialized = True

    def begin(self) -> None:
        self.init_transactions()
        self.client.begin_transaction()

    def end(self, commit: bool) -> None:
        (self.client.commit_transaction if commit else self.client.abort_transaction)(TRANSACTION_TIMEOUT)


def open_output(settings: dict[str, str], topic: str) -> Producer:
    producer = Producer(settings, topic)
    try:
        if "transactional.id" in settings:
            producer.init_transactions()
    except kafka.KafkaException as error:
        print(error, file=sys.stderr)  # begin tries again
    return producer


class ResetLog(logging.StreamHandler):  # type: ignore[type-arg]
    """Reports offset resets, which show only in the library's log."""

    def emit(self, record: logging.LogRecord) -> None:
        if reset := re.search(r"\[(\d+)\]: offset reset .*Offset out of range", record.getMessage()):
            say("reset", reset[1])
        super().emit(record)


class Consumer:
    def __init__(self, settings: dict[str, str], topic: str) -> None:
        logging.basicConfig(handlers=[ResetLog()], level=logging.INFO)
        self.client: Any = kafka.Consumer(translate(settings), logger=logging.getLogger())
        self.topic = topic
        # Auto-commit takes a record as done once it is polled, so a poll loop holds one at a time.
        auto_commit = settings["enable.auto.commit"] == "true"
        self.max_records = 1 if auto_commit else int(settings.get("max.poll.records", 500))
        # The first offset of each partition that was polled since a transaction last ended.
        self.first_polled: dict[int, int] = {}
        self.client.subscribe(
            [topic], on_assign=partial(self.report, "assigned"), on_revoke=partial(self.report, "revoked")
        )

    def report(self, what: str, _client: object, partitions: list[Any]) -> None:
        for p in partitions:
            self.first_polled.pop(p.partition, None)
        say(what, *(p.partition for p in partitions))

    def poll(self) -> None:
        deadline = time.monotonic() + POLL_TIMEOUT
        for count in range(self.max_records):
            message = self.client.poll(0 if count else POLL_TIMEOUT)
            if message is None:
                return
            if message.error():
                fatal = message.error().fatal() or message.error().code() == kafka.KafkaError._FATAL
                raise kafka.KafkaException(f"fatal: {message.error()}" if fatal else message.error())
            self.first_polled.setdefault(message.partition(), message.offset())
            say("record", message.partition(), message.offset(), encode(message.key()), encode(message.value()))
            if time.monotonic() > deadline:
                return

    def offsets(self, words: list[str]) -> list[Any]:
        pairs = zip(words[::2], words[1::2], strict=True)
        return [kafka.TopicPartition(self.topic, int(partition), int(offset)) for partition, offset in pairs]

    def commit(self, words: list[str]) -> None:
        for stored in self.client.commit(offsets=self.offsets(words), asynchronous=False):
            if stored.error:
                raise kafka.KafkaException(stored.error)

    def seek(self, partition: int, offset: int) -> None:
        self.client.seek(kafka.TopicPartition(self.topic, partition, offset))

    def commit_transaction(self, output: Producer, words: list[str]) -> None:
        """Once a commit has been tried, a failure is an error: no abort could show that it did not happen."""
        try:
            group = self.client.consumer_group_metadata()
            output.client.send_offsets_to_transaction(self.offsets(words), group, TRANSACTION_TIMEOUT)
        except kafka.KafkaException as error:
            if not error.args[0].txn_requires_abort():
                raise
            self.abort_transaction(output)
            raise AbortedError(error) from error
        self.first_polled.clear()
        output.end(commit=True)

    def abort_transaction(self, output: Producer) -> None:
        output.end(commit=False)
        while self.first_polled:
            self.seek(*self.first_polled.popitem())


def exit_on_error(failure: threading.ExceptHookArgs) -> None:
    traceback.print_exception(failure.exc_value)
    os._exit(1)


def main() -> None:
    settings: dict[str, str] = {}
    has_output = False

    def beside_sends(action: Callable[[], object]) -> None:
        """A pool's sends must not wait for a poll or a commit."""
        if has_output:
            threading.Thread(target=answer, args=[action], daemon=True).start()
        else:
            answer(action)

    threading.excepthook = exit_on_error
    say("ready", kafka.libversion()[0])
    for line in sys.stdin:
        match line.split():
            case ["set", name, value]:
                settings[name] = value
            case ["producer", topic]:
                producer = Producer(settings, topic)
            case ["output", topic]:
                producer = open_output(settings, topic)
                has_output = True
                settings = {}
            case ["consumer", topic]:
                consumer = Consumer(settings, topic)
            case ["send", send_id, key, value]:
                producer.send(send_id, decode(key), decode(value))
            case ["begin"]:
                answer(producer.begin)
            case ["end", "commit", *words] if has_output:
                answer(partial(consumer.commit_transaction, producer, words))
            case ["end", "abort"] if has_output:
                answer(partial(consumer.abort_transaction, producer))
            case ["end", how]:
                answer(partial(producer.end, how == "commit"))
            case ["poll"]:
                beside_sends(consumer.poll)
            case ["commit", *words]:
                beside_sends(partial(consumer.commit, words))
            case ["seek", partition, offset]:
                answer(partial(consumer.seek, int(partition), int(offset)))
            case ["close"]:
                answer(consumer.client.close)
            case _:
                raise ValueError(f"unknown command {line[:40]!r}")
    os._exit(0)


if __name__ == "__main__":
    main()
