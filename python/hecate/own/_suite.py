"""A suite written in Python."""

from collections.abc import Mapping
from random import Random
from typing import Any, ClassVar

from hecate.own._turn import turn


class Suite:
    """Your signatures under Hecate's protocol. Write `generate_key`, `sign` and `verify`.

    A secret is any object; what goes on the air is bytes, always of the same length. To refuse
    such bytes, raise `ValueError`. Hashing and the cipher come from `base`, as does key
    encapsulation unless you write it. Certificates are explicit unless you write them.
    """

    name: str = ""
    """By default the file's."""
    description: str = ""
    security_bits: int = 0
    """Your estimate, which the report shows."""
    base: str = "ecc"
    operations: ClassVar[Mapping[str, Mapping[str, Any]]] = {}
    """What operations cost, if not what they do here: `{"verify": {"bls12-381.pairing": 2}}`."""

    @property
    def random(self) -> Random:
        """Randomness from the run's seed. Use no other, or runs may not repeat."""
        return turn().random

    def generate_key(self) -> tuple[Any, bytes]:
        """A secret and its public key."""
        raise NotImplementedError

    def load_public_key(self, data: bytes) -> Any:
        """The form in which the other methods get a public key: by default its bytes."""
        return data

    def sign(self, secret: Any, message: bytes) -> bytes:
        """The message's signature."""
        raise NotImplementedError

    def verify(self, public: Any, message: bytes, signature: bytes) -> bool:
        """Whether the key signed the message."""
        raise NotImplementedError

    def issue_certificate(
        self, authority_secret: Any, request: bytes, claims: bytes
    ) -> tuple[bytes, bytes]:
        """The credential that binds the claims to a public key, and a reply for its holder."""
        return self.sign(authority_secret, claims + request) + request, b""

    def extract_key(self, authority: Any, claims: bytes, credential: bytes) -> bytes:
        """The public key that a certificate names."""
        signature, key = credential[: self._signature_bytes], credential[self._signature_bytes :]
        if not self.verify(authority, claims + key, signature):
            raise ValueError("not this authority's certificate")
        return key

    def accept_certificate(
        self, authority: Any, secret: Any, claims: bytes, credential: bytes, reply: bytes
    ) -> tuple[Any, bytes]:
        """The secret and the public key that the applicant signs with from now on."""
        return secret, self.extract_key(authority, claims, credential)

    def generate_kem_key(self) -> tuple[Any, bytes]:
        """A secret and its encapsulation key."""
        return self.generate_key()

    def load_kem_key(self, data: bytes) -> Any:
        """The form in which `encapsulate` gets a key."""
        return self.load_public_key(data)

    def encapsulate(self, public: Any) -> tuple[bytes, bytes]:
        """A shared secret, and the encapsulation from which the key's holder recovers it."""
        raise NotImplementedError

    def decapsulate(self, secret: Any, encapsulation: bytes) -> bytes:
        """The shared secret in an encapsulation."""
        raise NotImplementedError

    _signature_bytes = 0
