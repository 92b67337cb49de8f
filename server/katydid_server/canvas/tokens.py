"""Studies, massings and questions as text that can travel along a wire. The server keeps no state that a wire needs."""

import base64
import binascii
import re
import zlib
from typing import Any, NamedTuple

import orjson

from causal_engine import BadInput
from katydid_gh.client import MAX_BODY_BYTES

_TOKEN = re.compile(r"katydid:(\w+):([\w=-]+)\s*\Z", re.ASCII)


class Token(NamedTuple):
    """`text` is what a panel shows."""

    token: str
    text: str


def packed(kind: str, content: Any) -> str:
    """Without quotes, backslashes or line breaks, which Hops would mangle."""
    text = orjson.dumps(content, option=orjson.OPT_SERIALIZE_NUMPY)
    return f"katydid:{kind}:{base64.urlsafe_b64encode(zlib.compress(text, 1)).decode()}"


def is_token(text: str) -> bool:
    return "katydid:" in text


def unpacked(kind: str, text: Any, field: str, maker: str, **types: Any) -> dict[str, Any]:
    """What a token holds, with the type of each key checked. Words before the token are ignored."""
    found = _TOKEN.match(text, text.rfind("katydid:")) if isinstance(text, str) else None
    try:
        if found and found[1] == kind:
            content = orjson.loads(zlib.decompressobj().decompress(base64.urlsafe_b64decode(found[2]), MAX_BODY_BYTES))
            if content.keys() == types.keys() and all(isinstance(content[key], types[key]) for key in types):
                return content
    except binascii.Error, zlib.error, orjson.JSONDecodeError, AttributeError:
        pass
    raise BadInput(f"{field}: this is not a {kind}. Wire the {kind} output of {maker} here.", field)
