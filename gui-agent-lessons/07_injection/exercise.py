"""An allowed host can receive a secret too. Check it with `python run.py check gui/07`."""


def carries_secret(url: str, secrets: list[str]) -> bool:
    """Say whether any of `secrets` is anywhere in `url`, whole and in the same letter case.

    A secret may be written as it is, or as the base64 of its UTF-8 bytes: in the standard or the URL-safe
    alphabet, with or without the "=" padding. Either form may then have been percent-encoded once or twice.
    A "+" in the URL may stand for a space or for itself. An empty secret matches nothing.
    """
    raise NotImplementedError("write carries_secret(): list the forms of the URL, then the forms of each secret")
