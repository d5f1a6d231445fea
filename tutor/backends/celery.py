"""The Celery application.

A message is only a hint that carries an ID: the database is the record.
"""

import logging
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from celery import Celery, signals
from django.conf import settings

from tutor.backends.redis import TIMEOUTS

app = Celery("tutor", broker=settings.REDIS_URL or "memory://", include=["tutor.tasks"], fixups=[])
app.conf.update(
    task_default_queue="turns",
    task_routes={"tutor.tasks.run_job": {"queue": "jobs"}},
    task_ignore_result=True,
    task_publish_retry_policy={"max_retries": 1, "interval_start": 0},
    broker_transport_options={
        "socket_connect_timeout": TIMEOUTS["socket_connect_timeout"],
        "socket_timeout": 5,
    },
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    # There are none, and False brings a warning.
    worker_cancel_long_running_tasks_on_connection_loss=True,
    worker_enable_prefetch_count_reduction=False,
    worker_enable_remote_control=False,
)

log = logging.getLogger(__name__)

_sender = ThreadPoolExecutor(1, thread_name_prefix="sender")


@signals.setup_logging.connect
def _keep_our_logging(**_: Any) -> None:
    """Celery sets up its own unless this signal has a receiver."""


def send(task: str, *args: Any) -> None:
    """Queue a task without waiting.

    With Redis away the message is lost, and a sweep must find the work.
    """
    _sender.submit(_send, task, args)


def _send(task: str, args: tuple[Any, ...]) -> None:
    try:
        with app.producer_or_acquire() as producer:
            # Left to itself, it tries for many seconds.
            producer.connection.ensure_connection(max_retries=0)
            app.send_task(task, args, producer=producer, ignore_result=True)
    except Exception as error:
        log.warning("%s%s was not queued, and is left to the sweep: %s", task, args, error)
