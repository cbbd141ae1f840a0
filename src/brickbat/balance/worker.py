"""A process that calls a service and can be ended, since deep-translator's requests have no timeout."""

import json
import subprocess
import sys
from contextlib import suppress
from threading import Timer

from brickbat.balance import service_calls
from brickbat.balance.translator import Translation
from brickbat.errors import BrickbatError

_START_SECONDS = 120


class Worker:
    """Starts at the first request, and again after a deadline has ended it."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def ask(self, request: service_calls.Request, deadline: float) -> Translation:
        if self._process is None:
            # Not multiprocessing: that reruns the user's script, and a pool's workers may not use it.
            command = [sys.executable, "-P", "-m", service_calls.__name__]
            pipe = subprocess.PIPE
            self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
            if not self._exchange("", _START_SECONDS):
                raise BrickbatError(
                    f"The translation worker did not start. To see why, run: {' '.join(command)}"
                )
        if reply := self._exchange(json.dumps(request) + "\n", deadline):
            return Translation.from_json(json.loads(reply))
        return Translation(failure=f"it did not answer within {deadline:g} seconds")

    def _exchange(self, line: str, deadline: float) -> bytes:
        process, reply = self._process, b""
        assert process and process.stdin and process.stdout
        timer = Timer(deadline, process.kill)
        timer.start()
        try:
            with suppress(OSError):
                process.stdin.write(line.encode())
                process.stdin.flush()
                reply = process.stdout.readline()
        finally:
            timer.cancel()
        if reply.endswith(b"\n"):
            return reply
        self.close()
        return b""

    def close(self) -> None:
        if self._process:
            with suppress(OSError), self._process:
                self._process.kill()
            self._process = None
