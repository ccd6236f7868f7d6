"""Rows that arrive as RabbitMQ messages, each a JSON object."""

import json
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import pandas as pd

from engine.ml.runner.inputs import Inputs
from engine.ml.runner.sources import Batch, Extractor

try:
    import pika
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        'Reading a queue needs pika, of the "queue" extra: in a checkout, pip install ".[queue]"'
    ) from error

MAX_MESSAGE_BYTES = 1_000_000
MAX_BATCH = 10_000
_GATHER_SECONDS = 0.05
_REASON_LENGTH = 500


class _Message(NamedTuple):
    tag: int
    properties: Any
    body: bytes


@dataclass(frozen=True)
class QueueExtractor(Extractor):
    """Reads an existing queue in batches, until it has been empty for `idle_seconds`, or for ever.

    A message holds each of the model's input columns (null for a gap) and each field in `keep`,
    such as an id to hand over with the prediction. It is acknowledged only after that hand-over.
    One that can't be predicted is moved to the queue `<queue>.rejected`, with a `reason` header.
    """

    url: str = field(repr=False)  # it holds a password
    queue: str
    _: KW_ONLY
    keep: Sequence[str] = ()
    batch_size: int = 500
    idle_seconds: float | None = None

    def __post_init__(self) -> None:
        # pika would fill in a host, and take an empty name for the queue last declared.
        address = urlsplit(self.url)
        if address.scheme not in {"amqp", "amqps"} or not address.hostname or not self.queue:
            raise ValueError("Name a broker, as amqps://user:password@host/vhost, and a queue.")
        if not 1 <= self.batch_size <= MAX_BATCH:
            raise ValueError(f"batch_size is {self.batch_size}. Choose 1 to {MAX_BATCH:,}.")
        if isinstance(self.keep, str):
            raise ValueError(f"keep is one string. Pass a list, as in [{self.keep!r}].")

    @property
    def rejected_queue(self) -> str:
        """Where messages that can't be predicted go."""
        return f"{self.queue}.rejected"

    def read(self, inputs: Inputs) -> pd.DataFrame:
        """Refuse: messages taken here would be gone before anyone had their predictions."""
        raise ValueError("A queue can be read only once. Use runner.serve(extractor, deliver).")

    def batches(self, inputs: Inputs) -> Generator[Batch, None, None]:
        """Yield batches, acknowledging each when the caller comes back for the next."""
        fields = list(dict.fromkeys([*self.keep, *inputs]))
        connection = None
        try:
            connection = pika.BlockingConnection(pika.URLParameters(self.url))
            channel = connection.channel()
            channel.queue_declare(self.queue, passive=True)
            channel.queue_declare(self.rejected_queue, durable=True)
            channel.confirm_delivery()
            channel.basic_qos(prefetch_count=self.batch_size)
            for messages in self._gather(channel):
                yield from self._hand_out(channel, messages, fields)
        except (pika.exceptions.AMQPError, OSError) as error:
            raise ConnectionError(
                f"Reading queue {self.queue!r} failed ({error!r}). Check the broker, the account "
                "and the queue's name. Unacknowledged messages stay on the queue."
            ) from error
        finally:
            if connection is not None:
                with suppress(pika.exceptions.AMQPError):  # already lost
                    connection.close()  # the broker puts back whatever is unacknowledged

    def _gather(self, channel: Any) -> Iterator[list[_Message]]:
        messages: list[_Message] = []
        since = time.monotonic()
        deliveries = channel.consume(self.queue, inactivity_timeout=_GATHER_SECONDS)
        for method, properties, body in deliveries:
            if method is not None:
                if not messages:
                    since = time.monotonic()
                messages.append(_Message(method.delivery_tag, properties, body))
            waited = time.monotonic() - since
            if len(messages) == self.batch_size or (messages and waited >= _GATHER_SECONDS):
                yield messages
                messages, since = [], time.monotonic()
            elif not messages and self.idle_seconds is not None and waited >= self.idle_seconds:
                return
        raise ConnectionError("the broker stopped delivering, as it does when a queue is deleted")

    def _hand_out(
        self, channel: Any, messages: list[_Message], fields: list[str]
    ) -> Iterator[Batch]:
        records, readable = [], []
        for message in messages:
            try:
                records.append(_record(message.body, fields))
                readable.append(message)
            except ValueError as error:
                self._set_aside(channel, message, str(error))
        waiting = {message.tag for message in readable}

        def set_aside(position: int, reason: str) -> None:
            self._set_aside(channel, readable[position], reason)
            waiting.remove(readable[position].tag)

        if records:
            # As objects, so that one message's types never change another's.
            rows = pd.DataFrame(records, columns=fields, dtype=object)
            yield Batch(rows, set_aside)
        if waiting:
            channel.basic_ack(max(waiting), multiple=True)

    def _set_aside(self, channel: Any, message: _Message, reason: str) -> None:
        original = message.properties
        # Not the expiry, which would lose the copy, nor the user id, which the broker would refuse.
        properties = pika.BasicProperties(
            content_type=original.content_type,
            content_encoding=original.content_encoding,
            correlation_id=original.correlation_id,
            message_id=original.message_id,
            reply_to=original.reply_to,
            delivery_mode=pika.DeliveryMode.Persistent,
            headers={"reason": reason[:_REASON_LENGTH].encode(errors="replace").decode()},
        )
        # This returns only once the broker has confirmed that the copy is in its queue.
        channel.basic_publish("", self.rejected_queue, message.body, properties, mandatory=True)
        channel.basic_ack(message.tag)


def _record(body: bytes, fields: list[str]) -> list[object]:
    if len(body) > MAX_MESSAGE_BYTES:
        raise ValueError(f"The message is over {MAX_MESSAGE_BYTES:,} bytes. Send one row in each.")
    try:
        record = json.loads(body)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"The message is not JSON ({error}). Send one JSON object.") from None
    if not isinstance(record, dict):
        raise ValueError("The message is not a JSON object. Send one row as one object.")
    # An absent field is more often a renamed one than a gap, and imputing it would hide that.
    if absent := [name for name in fields if name not in record]:
        raise ValueError(f"The message lacks {absent}. Send every field, with null for a gap.")
    return [record[name] for name in fields]
