#!/usr/bin/env python3
"""Run a command, such as `rulebind learn`, where each real client finds a model with one answer.

Prints one JSON object: the command's "exit" and "output", and the "requests" that the model got.
Like the other drivers, it uses an empty network namespace, a scratch HOME and dummy keys.
"""

from __future__ import annotations

import argparse
import json
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from claude_host import stream, text_block
from codex_host import Codex
from gemini_host import Gemini
from scripted_host import Json, Reply, event_stream, isolate, merge_json


def claude_reply(answer: str, request: Json) -> tuple[str, str]:
    message = {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": request["model"],
        "content": [text_block(answer)],
        "stop_reason": "end_turn",
        "usage": {"input_tokens": 1, "output_tokens": 1},
    }
    return event_stream(list(stream(message)))


def serve(
    options: argparse.Namespace, codex: Codex, gemini: Gemini, requests: list[Json]
) -> ThreadingHTTPServer:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            requests.append(body)
            if options.refuse:
                error = {"type": "invalid_request_error", "code": 400, "message": options.answer}
                content_type, text = "application/json", json.dumps({"error": error})
            elif self.path.startswith("/v1/messages"):
                content_type, text = claude_reply(options.answer, body)
            else:
                host = codex if self.path.endswith("/responses") else gemini
                content_type, text = host.render(Reply(1, options.answer), self.path, body)
            self.send_response(400 if options.refuse else 200)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(text.encode())))
            self.end_headers()
            self.wfile.write(text.encode())

        def log_message(self, format: str, *args: Any) -> None:
            """Keep the request log off stderr."""

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--project", type=Path, required=True, help="the project's root")
    add("--home", type=Path, required=True, help="a scratch HOME")
    add("--path", required=True, help="directories to put first on PATH")
    add("--answer", required=True, help="what the model says")
    add("--refuse", action="store_true", help="give the answer as the message of an HTTP 400")
    add("command", help="a shell command")
    options = parser.parse_args(namespace=argparse.Namespace(untrusted=False))
    isolate()

    requests: list[Json] = []
    codex, gemini = Codex(options, options.home), Gemini(options, options.home)
    url = f"http://127.0.0.1:{serve(options, codex, gemini, requests).server_port}"
    # The provider is in the user's settings, so a client that ignores those reaches no model.
    claude = {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "dummy"}
    merge_json(options.home / ".claude/settings.json", {"env": claude})
    node = Path(shutil.which("node") or "/usr/bin/node").parent
    env = codex.configure(url) | gemini.configure(url)
    env |= {"HOME": str(options.home), "PATH": f"{options.path}:{node}:/usr/bin:/bin"}
    env |= {"GEMINI_MODEL": gemini.default_model, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
    done = subprocess.run(
        ["sh", "-c", options.command],
        cwd=options.project,
        env=env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    print(json.dumps({"exit": done.returncode, "output": done.stdout, "requests": requests}))


if __name__ == "__main__":
    main()
