"""Runs the built programs with a real model on a real Ollama."""

import json
import os
import socket
import sqlite3
import subprocess
import time
import unittest
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from huggingface_hub import snapshot_download  # type: ignore[import-not-found]

# The next smaller model, SmolLM2-360M, writes invalid SQL for the request below.
MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
BUILD_DIRECTORY = Path(os.environ["ROWTALK_BUILD_DIR"])
OLLAMA = BUILD_DIRECTORY / "ollama/bin/ollama"
TIMEOUT_SECONDS = 600


def find_free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


class SmokeTest(unittest.TestCase):
    directory: Path
    environment: dict[str, str]

    @classmethod
    def setUpClass(cls) -> None:
        """Starts Ollama with its default settings, and has it convert the model to GGUF."""
        cls.directory = Path(cls.enterClassContext(TemporaryDirectory()))
        cls.environment = {
            "HOME": str(cls.directory),
            "PATH": str(OLLAMA.parent),
            "OLLAMA_HOST": f"127.0.0.1:{find_free_port()}",
            "OLLAMA_NO_CLOUD": "1",
        }
        weights = BUILD_DIRECTORY / "real-model" / MODEL
        snapshot_download(MODEL, local_dir=weights, allow_patterns=["*.json", "*.safetensors"])
        server = cls.enterClassContext(
            subprocess.Popen(
                [OLLAMA, "serve"],
                env=cls.environment,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
        )
        cls.addClassCleanup(server.terminate)
        while cls.run_program(OLLAMA, "ps").returncode != 0 and server.poll() is None:
            time.sleep(0.2)
        (cls.directory / "Modelfile").write_text(f"FROM {weights}\n")
        cls.run_program(OLLAMA, "create", "smoke", "--quantize", "q8_0").check_returncode()
        blobs = (cls.directory / ".ollama/models/blobs").iterdir()
        models = [blob for blob in blobs if read_signature(blob) == b"GGUF"]
        (cls.directory / "smoke.gguf").symlink_to(min(models, key=os.path.getsize))

    @classmethod
    def run_program(cls, *command: str | Path, stdin: str = "") -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            command,
            cwd=cls.directory,
            env=cls.environment,
            input=stdin,
            capture_output=True,
            text=True,
            timeout=TIMEOUT_SECONDS,
            check=False,
        )

    def run_rowtalk(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        return self.run_program(BUILD_DIRECTORY / "bin/rowtalk", "--db", "users.db", *arguments)

    def execute_sql(self, sql: str) -> list[tuple[object, ...]]:
        with closing(sqlite3.connect(self.directory / "users.db")) as connection, connection:
            return connection.execute(sql).fetchall()

    def setUp(self) -> None:
        self.execute_sql("CREATE TABLE IF NOT EXISTS users(id INTEGER PRIMARY KEY, name, age)")

    def test_a_local_model_adds_a_row_and_undo_removes_it(self) -> None:
        request = "Add a user named Alice, age 30"
        result = self.run_rowtalk("--model=local/smoke.gguf", "--yes", "ask", "--json", request)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertIs(json.loads(result.stdout)["changed"], True, result.stdout)
        self.assertEqual(self.execute_sql("SELECT name, age FROM users"), [("Alice", 30)])
        self.assertEqual(self.run_rowtalk("--yes", "undo").returncode, 0)
        self.assertEqual(self.execute_sql("SELECT * FROM users"), [])

    def test_ollama_gets_the_largest_window_of_the_model(self) -> None:
        report = self.run_rowtalk("--model=ollama/smoke", "doctor").stdout
        self.assertIn("with a window of 8192 tokens, in the small profile", report)
        self.assertRegex(report, r"speed: reads [\d.]+ and writes [\d.]+ tokens a second")
        self.assertIn(" 8192 ", self.run_program(OLLAMA, "ps").stdout)

    def test_ollama_never_truncates_a_request(self) -> None:
        result = self.run_rowtalk("--model=ollama/smoke", "ask", "Add these: " + "1234567 " * 2000)
        self.assertIn("does not fit the model's context window", result.stderr)
        self.assertEqual((result.returncode, result.stdout), (1, ""))


def read_signature(file: Path) -> bytes:
    with file.open("rb") as stream:
        return stream.read(4)


if __name__ == "__main__":
    unittest.main()
