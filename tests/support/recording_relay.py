"""Runs in a sandbox: relays one port of loopback to another, and keeps the bytes that each client connection sent.

Usage: recording_relay.py PORT TARGET_PORT FOLDER. It returns once it is listening, and goes on in the background.
"""

import os
import socket
import sys
import threading
from contextlib import suppress
from itertools import count
from pathlib import Path


def copy(source, target, record):
    with suppress(OSError), Path(record).open("wb", buffering=0) as file:
        while data := source.recv(1 << 16):
            file.write(data)
            target.sendall(data)
    with suppress(OSError):
        target.shutdown(socket.SHUT_WR)


def main(port, target_port, folder):
    Path(folder).mkdir()
    listener = socket.create_server(("127.0.0.1", int(port)))
    if os.fork():
        return
    for number in count():
        client, _ = listener.accept()
        server = socket.create_connection(("127.0.0.1", int(target_port)))
        threading.Thread(target=copy, args=(client, server, f"{folder}/{number}")).start()
        threading.Thread(target=copy, args=(server, client, os.devnull)).start()


if __name__ == "__main__":
    main(*sys.argv[1:])
