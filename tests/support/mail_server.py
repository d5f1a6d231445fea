"""A real SMTP server on loopback, which keeps what it is sent."""

from email import message_from_bytes, policy

from aiosmtpd.controller import Controller

from tests.support.site import free_port


class MailServer:
    def __init__(self):
        self.port, self.mails, self.refusal = free_port(), [], ""
        self._running = None

    def start(self):
        self._running = Controller(
            self, "127.0.0.1", self.port, server_hostname="localhost", ready_timeout=30
        )
        self._running.start()

    def stop(self):
        if self._running:
            self._running.stop()
        self._running = None

    async def handle_DATA(self, server, session, envelope):
        if not self.refusal:
            self.mails.append(message_from_bytes(envelope.content, policy=policy.default))
        return self.refusal or "250 OK"
