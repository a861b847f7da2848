"""The suite of a run, as a Python station uses it."""

from hecate._native import NativePublicKey, NativeSecretKey, SeededSuite
from hecate.own._turn import charge, turn


class Cryptography:
    """The suite under test. Each call is real, and charged to the station that makes it.

    Secret keys have `public_key()`, and `bytes(public_key)` is what goes on the air. A call that
    refuses its input gives None or False.
    """

    def __init__(self, native: SeededSuite) -> None:
        self._native = native

    def generate_key(self) -> NativeSecretKey:
        """A signing key."""
        return self._for("keygen").generate_key(_seed())

    def load_public_key(self, data: bytes) -> NativePublicKey | None:
        """A signing key's public half."""
        return self._for("load_key").load_public_key(data)

    def sign(self, key: NativeSecretKey, message: bytes) -> bytes:
        """The message's signature."""
        return self._for("sign").sign(_seed(), key, message)

    def verify(self, key: NativePublicKey, message: bytes, signature: bytes) -> bool:
        """Whether the key signed the message."""
        return self._for("verify").verify(key, message, signature)

    def certify(
        self, authority: NativeSecretKey, *, roadside: bool = False
    ) -> tuple[NativeSecretKey, bytes]:
        """A fresh signing key and its certificate, which is valid for the whole run."""
        charge("keygen")
        charge("cert_generate")
        return self._for("cert_receive").certify(_seed(), authority, roadside)

    def extract_key(
        self, authority: NativePublicKey, certificate: bytes, *, roadside: bool = False
    ) -> NativePublicKey | None:
        """The key in a certificate of this role. Trust it once a signature verifies under it."""
        return self._for("cert_extract").extract_key(authority, certificate, roadside)

    def generate_kem_key(self) -> NativeSecretKey:
        """An encapsulation key."""
        return self._for("kem_keygen").generate_kem_key(_seed())

    def load_kem_key(self, data: bytes) -> NativePublicKey | None:
        """An encapsulation key's public half."""
        return self._for("load_kem_key").load_kem_key(data)

    def encapsulate(self, key: NativePublicKey) -> tuple[bytes, bytes]:
        """A secret of 32 bytes, and the encapsulation from which the key's holder recovers it."""
        return self._for("encrypt").encapsulate(_seed(), key)

    def decapsulate(self, key: NativeSecretKey, encapsulation: bytes) -> bytes | None:
        """The secret in an encapsulation."""
        return self._for("decrypt").decapsulate(key, encapsulation)

    def derive(self, label: str, *inputs: bytes) -> bytes:
        """A hash of 32 bytes, separate for each label."""
        return self._for("hash").derive(label, inputs)

    def seal(self, secret: bytes, counter: int, plaintext: bytes) -> bytes:
        """Authenticated encryption. Never use a counter twice with one secret."""
        return self._for("aead").seal(secret, counter, plaintext)

    def open(self, secret: bytes, counter: int, ciphertext: bytes) -> bytes | None:
        """What `seal` hid."""
        return self._for("aead").open(secret, counter, ciphertext)

    def _for(self, operation: str) -> SeededSuite:
        charge(operation)
        return self._native


def _seed() -> int:
    return turn().random.getrandbits(64)
