"""Formats that only an office suite reads well are converted by LibreOffice, where it is installed."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from evidencekit.core.outcomes import UnreadableError

SECONDS = 120
_USUAL_PLACES = ("/Applications/LibreOffice.app/Contents/MacOS", r"C:\Program Files\LibreOffice\program")
# A file from anywhere is opened, so it may run no macro and fetch nothing that it links to.
_SAFE_PROFILE = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Security/Scripting">
<prop oor:name="DisableMacrosExecution"><value>true</value></prop>
<prop oor:name="BlockUntrustedRefererLinks"><value>true</value></prop></item>
<item oor:path="/org.openoffice.Office.Writer/Content/Update"><prop oor:name="Link"><value>2</value></prop></item>
</oor:items>"""
_FILTERS = {".doc": "MS Word 97", ".ppt": "MS PowerPoint 97", ".rtf": "Rich Text Format"}


def find_libreoffice() -> str | None:
    """Return LibreOffice's program, if it is installed."""
    return shutil.which("soffice", path=os.pathsep.join([os.environ.get("PATH", ""), *_USUAL_PLACES]))


def convert(data: bytes, suffix: str, target: str) -> bytes:
    """Return a DOC, PPT or RTF file in the format of the suffix `target`."""
    program = find_libreoffice()
    if program is None:
        raise UnreadableError("missing_extra", f"install LibreOffice, or save it as {target.upper()}")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch)
        (folder / "user").mkdir()
        (folder / "user" / "registrymodifications.xcu").write_text(_SAFE_PROFILE, "utf-8")
        source = folder / f"document{suffix}"
        source.write_bytes(data)
        options = [f"-env:UserInstallation={folder.as_uri()}", "--headless", f"--infilter={_FILTERS[suffix]}"]
        _run([program, *options, "--convert-to", target, "--outdir", scratch, str(source)])
        converted = source.with_suffix(f".{target}")
        if not converted.exists():
            raise UnreadableError("corrupt", "LibreOffice could not open it; if it has a password, save a plain copy")
        return converted.read_bytes()


def _run(command: list[str]) -> None:
    nowhere = subprocess.DEVNULL
    with subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere, start_new_session=True) as process:
        try:
            process.wait(SECONDS)
        except subprocess.TimeoutExpired:
            raise UnreadableError("timeout", f"LibreOffice took over {SECONDS} s to open it") from None
        finally:
            if process.poll() is None:
                _stop(process)


def _stop(process: "subprocess.Popen[bytes]") -> None:
    if sys.platform == "win32":
        process.kill()
    else:
        os.killpg(process.pid, signal.SIGKILL)  # soffice is a script, and its child does the work
