"""Short, stable names for content."""

from hashlib import blake2b


def digest(text: str) -> str:
    return blake2b(utf8(text), digest_size=8).hexdigest()


def utf8(text: str) -> bytes:
    """JSON from a host may hold half of a surrogate pair."""
    return text.encode(errors="surrogatepass")
