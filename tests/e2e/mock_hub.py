"""A model hub on loopback, with one repository and ways to misbehave."""

import hashlib
import json
import threading
from collections import namedtuple
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote, unquote

NAME = "acme/net-1.0"
LARGE = 1000  # bytes from which a file is kept in the store

Request = namedtuple("Request", "method path range token")


def checksum(content):
    if len(content) >= LARGE:
        return hashlib.sha256(content).hexdigest()
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files = {}
        self.revision = "a" * 40
        self.requests = []
        self.store = None  # another hub, to which large files are redirected
        self.is_store = False  # its ETags look like checksums, and are none
        self.names_only = False  # as a mirror lists files
        self.ranges = True
        self.answer = None  # a status and a body, in place of every answer
        self.served = {}  # what is sent in place of a file
        self.breaks = []  # for each download of a large file, the bytes after which it ends
        self.release = threading.Event()  # while it is clear, a break stalls
        self.release.set()
        threading.Thread(target=self.serve_forever, args=(0.005,)).start()

    def close(self):
        self.release.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients hang up."""

    def entry(self, path):
        content = self.files[path]
        if self.names_only:
            return {"rfilename": path}
        entry = {"rfilename": path, "size": len(content), "blobId": checksum(content)}
        if len(content) >= LARGE:
            entry |= {"blobId": "b" * 40, "lfs": {"sha256": checksum(content)}}
        return entry

    def ranges_asked(self, path):
        return [r.range for r in self.requests if r.method == "GET" and r.path.endswith(path)]


class Handler(BaseHTTPRequestHandler):
    server: Hub

    def log_message(self, *arguments):
        pass

    def reply(self, status, body=b"", headers=None, end=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body[:end])
        if end is not None:
            self.server.release.wait()

    def send_file(self, path):
        hub = self.server
        content = hub.files[path]
        tag = '"{}"'.format("c" * 64 if hub.is_store else checksum(content))
        large = len(content) >= LARGE
        if large and hub.store:
            target = hub.store.url + quote(unquote(self.path))
            return self.reply(302, b"Found", {"Location": target, "X-Linked-ETag": tag})
        body = hub.served.get(path, content)
        end = hub.breaks.pop(0) if large and hub.breaks and self.command == "GET" else None
        if not (hub.ranges and self.headers["Range"]):
            return self.reply(200, body, {"ETag": tag}, end)
        start = int(self.headers["Range"].removeprefix("bytes=").removesuffix("-"))
        span = f"bytes {start}-{len(body) - 1}/{len(body)}"
        return self.reply(206, body[start:], {"ETag": tag, "Content-Range": span}, end)

    def do_GET(self):
        hub, path = self.server, unquote(self.path)
        headers = self.headers
        hub.requests.append(Request(self.command, path, headers["Range"], headers["Authorization"]))
        file = path.removeprefix(f"/{NAME}/resolve/{hub.revision}/")
        if hub.answer:
            self.reply(*hub.answer)
        elif path == f"/api/models/{NAME}/revision/main?blobs=true":
            siblings = [hub.entry(name) for name in hub.files]
            self.reply(200, json.dumps({"sha": hub.revision, "siblings": siblings}).encode())
        elif file in hub.files:
            self.send_file(file)
        else:
            self.reply(404)

    do_HEAD = do_GET
