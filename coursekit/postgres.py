"""A throwaway PostgreSQL with pgvector, on loopback, for tests and benchmarks."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Self

from coursekit.paths import ROOT
from evidencekit.core.outcomes import UsageError
from evidencekit.hosting.terminal import err

_IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0
# PostgreSQL refuses to run as root, and the user that it runs as instead may not be able to enter the checkout.
_OUR_COPY = Path("/opt/agent-course-postgres") if _IS_ROOT else ROOT / ".venv" / "postgres"
_PACKAGES = ["postgresql>=16,<19", "pgvector"]
HOW_TO_INSTALL = "install PostgreSQL 15 or later with pgvector, or micromamba, with which `run.py test` fetches both"


def find_postgres() -> Path | None:
    """The programs' folder of a PostgreSQL that has pgvector."""
    on_path = shutil.which("pg_ctl")
    folders = [_OUR_COPY / "bin", *sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)]
    folders += [Path(on_path).resolve().parent] if on_path else []
    for folder in folders:
        if (folder / "pg_config").exists() and (folder / "initdb").exists():
            shared = subprocess.check_output([folder / "pg_config", "--sharedir"], encoding="utf-8").strip()
            if Path(shared, "extension", "vector.control").exists():
                return folder
    return None


def ensure_postgres() -> None:
    """Fetch conda-forge's build, if there is none and a tool for that is at hand."""
    if sys.platform != "linux" or find_postgres():
        return
    if tool := next(filter(shutil.which, ("micromamba", "mamba", "conda")), None):
        err(f"Installing PostgreSQL and pgvector in {_OUR_COPY} (once).")
        options = ["-y", "-q", "-p", str(_OUR_COPY), "--override-channels", "-c", "conda-forge"]
        subprocess.run([tool, "create", *options, *_PACKAGES], stdout=sys.stderr, stdin=subprocess.DEVNULL)
    if not find_postgres():
        err(f"The tests that need PostgreSQL are skipped: {HOW_TO_INSTALL}.")


class Postgres:
    """A server of its own, which is deleted afterwards. With `durable`, it writes to disk as a real one does."""

    def __init__(self, *, durable: bool = False) -> None:
        programs = find_postgres()
        if programs is None:
            raise UsageError(f"this needs a database server: {HOW_TO_INSTALL}")
        self._programs = programs
        self._durable = durable
        self._password = secrets.token_hex(8)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]

    def __enter__(self) -> Self:
        self._folder = Path(tempfile.mkdtemp(prefix="postgres-"))
        (self._folder / "password").write_text(self._password, "utf-8")
        if _IS_ROOT:
            for path in (self._folder, self._folder / "password"):
                shutil.chown(path, "nobody")
        # English collation, as servers usually have: text does not sort in it as it does in SQLite.
        locale = ["--encoding=UTF8", "--locale=C.UTF-8", "--locale-provider=icu", "--icu-locale=en-US"]
        self._run("initdb", "-D", "data", "-U", "postgres", "-A", "password", "--pwfile=password", "-N", *locale)
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        if (self._folder / "data" / "postmaster.pid").exists():
            self.crash()
        shutil.rmtree(self._folder)

    def start(self) -> None:
        options = f"-p {self.port} -h 127.0.0.1 -k ''" + ("" if self._durable else " -F")
        self._run("pg_ctl", "start", "-D", "data", "-l", "log", "-o", options, "-w")

    def crash(self) -> None:
        """Stop at once, with no checkpoint, so that the next start must recover."""
        self._run("pg_ctl", "stop", "-D", "data", "-m", "immediate", "-w")

    def url(self, database: str = "postgres") -> str:
        return f"postgresql://postgres:{self._password}@127.0.0.1:{self.port}/{database}"

    def new_database(self) -> str:
        """Create an empty database, and return its address."""
        name = f"test_{secrets.token_hex(6)}"
        self._administer(f"CREATE DATABASE {name}")
        return self.url(name)

    def drop_database(self, url: str) -> None:
        self._administer(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")

    def _administer(self, statement: str) -> None:
        import psycopg

        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(statement)

    def _run(self, program: str, *arguments: str) -> None:
        command = [str(self._programs / program), *arguments]
        user = "nobody" if _IS_ROOT else None
        done = subprocess.run(command, cwd=self._folder, user=user, capture_output=True, encoding="utf-8")
        if done.returncode:
            log = self._folder / "log"
            raise RuntimeError(
                f"{program} failed: {done.stderr}{log.read_text('utf-8')[-2000:] if log.exists() else ''}"
            )
