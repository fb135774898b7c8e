"""Short, stable names for content."""

try:
    # This is hashlib's own function. Going through hashlib would load OpenSSL, and slow the hook by a fifth.
    from _blake2 import blake2b
except ImportError:
    from hashlib import blake2b


def digest(text: str) -> str:
    """Return 16 hex digits that stand for the text."""
    return blake2b(utf8(text), digest_size=8).hexdigest()


def utf8(text: str) -> bytes:
    """Encode text that may hold half of a surrogate pair, as JSON from a host can."""
    return text.encode(errors="surrogatepass")
