"""A reader: .srt files, in both products."""

from evidencekit.api import Block, Document, RawFile, Reader


class Subtitles(Reader):
    """Each cue is a block, located by its time."""

    suffixes = (".srt",)

    def read(self, file: RawFile) -> Document:
        """Split the text, which is already decoded."""
        blocks = []
        for cue in file.text.strip().split("\n\n"):
            _number, times, *lines = cue.split("\n")
            start = times.partition(",")[0]
            blocks.append(Block("text", " ".join(lines), location=start))
        return Document(file.url, "", blocks)
