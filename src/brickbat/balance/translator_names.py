"""Reading the value of `--translator`, and repeating it without any secret typed into it."""

import re
from urllib.parse import urlsplit


def split_translator(translator: str) -> tuple[str, str]:
    """The translator's name and what follows it."""
    name, *rest = re.split(r"[^\w-]", translator.strip(), maxsplit=1)
    return name.lower(), "".join(rest)


def origin(url: str) -> str:
    """A web address's scheme, host and port, or nothing if it is not a web address."""
    try:
        parts = urlsplit(url)
        host, _ = parts.hostname, parts.port  # Reading the port validates it.
    except ValueError:
        return ""
    # A password with a slash in it would pass for the host.
    if parts.scheme not in ("http", "https") or not host or url.count("@") > parts.netloc.count("@"):
        return ""
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"


def describe_translator(translator: str) -> str:
    """The translator as logs and reports may show it: of a URL, only the scheme, host and port."""
    name, argument = split_translator(translator)
    shown = argument if name == "hf" else origin(argument)
    return f"{name}:{shown}" if shown else name
