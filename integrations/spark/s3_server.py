"""As much of S3 as a worker needs to list and read, on loopback."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, unquote, urlsplit
from xml.sax.saxutils import escape

ETAG = '"1"'


class Handler(SimpleHTTPRequestHandler):
    """Each folder of the directory is a bucket."""

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        target, query = Path(self.directory + unquote(url.path)), parse_qs(url.query)
        if "list-type" in query:
            self.answer(200, listing(target, query.get("prefix", [""])[0]).encode(), {})
        elif not target.is_file():
            self.answer(404, b"", {})
        elif "Range" in self.headers:
            self.answer_range(target.read_bytes(), *self.headers["Range"].removeprefix("bytes=").split("-"))
        else:
            self.answer(200, target.read_bytes(), {})

    do_HEAD = do_GET

    def answer_range(self, data: bytes, first: str, last: str) -> None:
        start = int(first) if first else max(0, len(data) - int(last))
        part = data[start : int(last) + 1 if first and last else None]
        self.answer(206, part, {"Content-Range": f"bytes {start}-{start + len(part) - 1}/{len(data)}"})

    def answer(self, status: int, body: bytes, headers: dict[str, str]) -> None:
        self.send_response(status)
        for name, value in (headers | {"Content-Length": str(len(body)), "ETag": ETAG}).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


def listing(bucket: Path, prefix: str) -> str:
    """List one level. The prefix is empty, or ends with a slash."""
    entries = ""
    for child in sorted((bucket / prefix).glob("*")):
        key = escape(prefix + child.name)
        if child.is_dir():
            entries += f"<CommonPrefixes><Prefix>{key}/</Prefix></CommonPrefixes>"
        else:
            size = child.stat().st_size
            entries += f"<Contents><Key>{key}</Key><Size>{size}</Size><ETag>{ETAG}</ETag></Contents>"
    return f"<ListBucketResult><IsTruncated>false</IsTruncated>{entries}</ListBucketResult>"


@contextmanager
def served_as_s3(root: Path) -> Iterator[str]:
    """Yield the environment that makes a worker use the server."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=str(root))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        endpoint = f"AWS_ENDPOINT_URL=http://127.0.0.1:{server.server_port} AWS_EC2_METADATA_DISABLED=true"
        try:
            yield f"{endpoint} AWS_REGION=us-east-1 AWS_ACCESS_KEY_ID=test AWS_SECRET_ACCESS_KEY=test"
        finally:
            server.shutdown()
