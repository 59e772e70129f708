"""Tells `ordeal audit` what librdkafka makes of a service's properties. docs/audit-libraries.md has its protocol.

It calls the C library that confluent-kafka has loaded, since Python's API does not show a client's effective settings.
"""

import base64
import ctypes
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from ctypes import POINTER, byref, c_char_p, c_int, c_size_t, c_void_p
from functools import cache

from confluent_kafka import cimpl, libversion

WITHHELD = "?"
# This comes before the name of a property of topics, since some have the name of a global one.
TOPIC = "topic/"
CLIENT_TYPES = {"producer": 0, "consumer": 1}
CONF_OK, CONF_UNKNOWN = 0, -2


class RefusedError(Exception):
    """The client would not start."""


@cache
def library() -> ctypes.CDLL:
    lib = ctypes.CDLL(cimpl.__file__)
    for name in ("conf_new", "topic_conf_new", "new", "conf", "default_topic_conf_dup"):
        getattr(lib, "rd_kafka_" + name).restype = c_void_p
    lib.rd_kafka_conf_dump.restype = lib.rd_kafka_topic_conf_dump.restype = POINTER(c_char_p)
    return lib


def setting(name: str, value: str) -> str:
    return f"setting {name} {base64.b64encode(value.encode()).decode() or '-'}"


def define() -> Iterator[str]:
    """Says each property's type, default, valid values, roles and the name that it is an alias of."""
    libc = ctypes.CDLL(None)
    libc.fdopen.restype = c_void_p
    with tempfile.TemporaryFile("w+") as page:
        stream = c_void_p(libc.fdopen(os.dup(page.fileno()), b"w"))
        library().rd_kafka_conf_properties_show(stream)
        libc.fclose(stream)
        page.seek(0)
        global_rows, _, topic_rows = page.read().partition("## Topic")
    for prefix, rows in (("", global_rows), (TOPIC, topic_rows)):
        for row in rows.splitlines():
            if kind := re.search(r"\*Type: ([^*]+)\*", row):
                name, roles, valid, default = (cell.strip() for cell in row.split("|")[:4])
                alias = re.search(r"Alias for `([^`]+)`", row)
                yield setting(prefix + name, "\t".join([kind[1], default, valid, roles, alias[1] if alias else ""]))
    for name in dump("rd_kafka_conf_dump", c_void_p(library().rd_kafka_conf_new())):
        if f"\n{name} " not in global_rows:
            yield setting(name, "hidden\t\t\t*\t")
    yield "ok"


def inspect(role: str, words: list[str]) -> Iterator[str]:
    """Starts and closes a client that has no broker. The words are pairs of a name and a value."""
    try:
        effective = start(role, configure(words))
    except RefusedError as refusal:
        yield f"error {refusal}"
        return
    yield from (setting(name, value) for name, value in effective.items())
    yield "ok"


def configure(words: list[str]) -> c_void_p:
    lib = library()
    conf = c_void_p(lib.rd_kafka_conf_new())
    reason = ctypes.create_string_buffer(512)
    # These come last, and keep the client from logging in and from warning that it has no broker.
    quiet = [("security.protocol", b"plaintext"), ("log_level", b"0")]
    given = [(name, decode(word)) for name, word in zip(words[::2], words[1::2], strict=True)]
    for name, value in given + quiet:
        if value is None and exists(name):
            continue
        if lib.rd_kafka_conf_set(conf, name.encode(), value or b"", reason, c_size_t(len(reason))) != CONF_OK:
            lib.rd_kafka_conf_destroy(conf)
            raise RefusedError(reason.value.decode(errors="replace"))
    return conf


def decode(word: str) -> bytes | None:
    if word == WITHHELD:
        return None
    return b"" if word == "-" else base64.b64decode(word)


def exists(name: str) -> bool:
    """Says whether a property can be set. An empty value is at worst invalid, and loads nothing."""
    lib = library()
    conf = c_void_p(lib.rd_kafka_conf_new())
    reason = ctypes.create_string_buffer(512)
    outcome: int = lib.rd_kafka_conf_set(conf, name.encode(), b"", reason, c_size_t(len(reason)))
    lib.rd_kafka_conf_destroy(conf)
    return outcome != CONF_UNKNOWN and not reason.value.startswith(b"Java ")  # It knows some only to refuse them.


def start(role: str, conf: c_void_p) -> dict[str, str]:
    lib = library()
    reason = ctypes.create_string_buffer(512)
    client = c_void_p(lib.rd_kafka_new(c_int(CLIENT_TYPES[role]), conf, reason, c_size_t(len(reason))))
    if not client:
        lib.rd_kafka_conf_destroy(conf)
        raise RefusedError(reason.value.decode(errors="replace"))
    topic_conf = c_void_p(lib.rd_kafka_default_topic_conf_dup(client))
    effective = dump("rd_kafka_conf_dump", c_void_p(lib.rd_kafka_conf(client)))
    effective |= {TOPIC + name: value for name, value in dump("rd_kafka_topic_conf_dump", topic_conf).items()}
    lib.rd_kafka_topic_conf_destroy(topic_conf)
    lib.rd_kafka_destroy(client)
    return effective


def dump(function: str, conf: c_void_p) -> dict[str, str]:
    count = c_size_t()
    pairs = getattr(library(), function)(conf, byref(count))
    values = {pairs[i].decode(): (pairs[i + 1] or b"").decode() for i in range(0, count.value, 2)}
    library().rd_kafka_conf_dump_free(pairs, count)
    return values


def main() -> None:
    print("ready", libversion()[0], flush=True)
    for line in sys.stdin:
        match line.split():
            case ["define", _]:
                answer = define()
            case ["inspect", role, *words]:
                answer = inspect(role, words)
            case _:
                raise ValueError(f"unknown command {line[:40]!r}")
        print(*(reply.replace("\n", " ") for reply in answer), sep="\n", flush=True)


if __name__ == "__main__":
    main()
