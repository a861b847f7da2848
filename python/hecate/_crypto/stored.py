"""Keys as PEM: Hecate's own, under a passphrase or not, and OpenSSL's for P-256."""

import os
import unicodedata

from cryptography.exceptions import InvalidTag, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization as formats
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

from hecate._crypto import pem
from hecate._crypto.arguments import Data, as_bytes
from hecate._crypto.keys import PrivateKey, PublicKey
from hecate._crypto.suite import Suite
from hecate._native import InputError

# scrypt's N as a power of two: 128 MiB to write, and at most 1 GiB for a file to ask of us.
_COST, _MOST_COST = 17, 20
_SALT_BYTES = 16
_TAG_BYTES = 16


def write_private(key: PrivateKey, passphrase: Data | str | None, openssl: bool) -> bytes:
    """See `PrivateKey.to_pem`."""
    secret = None if passphrase is None else _passphrase(passphrase, normalised=not openssl)
    if openssl:
        _require_p256(key.suite)
        lock = formats.BestAvailableEncryption(secret) if secret else formats.NoEncryption()
        theirs = ec.derive_private_key(int.from_bytes(key.private_bytes()), ec.SECP256R1())
        return theirs.private_bytes(formats.Encoding.PEM, formats.PrivateFormat.PKCS8, lock)
    if secret is None:
        return pem.write(pem.PRIVATE_KEY, key.suite.name, key.private_bytes())
    salt, public = os.urandom(_SALT_BYTES), bytes(key.public_key)
    clear = bytes([_COST]) + salt + len(public).to_bytes(2) + public
    sealed = _cipher(secret, _COST, salt).encrypt(
        bytes(12), key.private_bytes(), pem.header(key.suite.name) + clear
    )
    return pem.write(pem.LOCKED_KEY, key.suite.name, clear + sealed)


def write_public(key: PublicKey, openssl: bool) -> bytes:
    """See `PublicKey.to_pem`."""
    if not openssl:
        return pem.write(pem.PUBLIC_KEY, key.suite.name, bytes(key))
    _require_p256(key.suite)
    theirs = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), bytes(key))
    return theirs.public_bytes(formats.Encoding.PEM, formats.PublicFormat.SubjectPublicKeyInfo)


def is_locked(block: pem.Block) -> bool:
    """Whether a private key's block needs a passphrase."""
    return "ENCRYPTED" in block.label or "Proc-Type: 4,ENCRYPTED" in block.text


def read_private(block: pem.Block, passphrase: Data | str | None) -> PrivateKey:
    """The key in a block. A passphrase that it does not need is passed over."""
    if not is_locked(block):
        passphrase = None
    elif passphrase is None:
        raise InputError("the key is encrypted, and needs its passphrase")
    if block.label in pem.OPENSSL_PRIVATE:
        secret = None if passphrase is None else _passphrase(passphrase, normalised=False)
        try:
            theirs = formats.load_pem_private_key(block.tidy(), secret)
        except (ValueError, TypeError, UnsupportedAlgorithm):
            cause = "wrong passphrase, or " if secret else ""
            raise InputError(f"line {block.line}: {cause}not a valid P-256 private key") from None
        if not isinstance(theirs, ec.EllipticCurvePrivateKey) or theirs.curve.name != "secp256r1":
            raise _other_algorithm(theirs)
        return Suite("ecc").load_private_key(theirs.private_numbers().private_value.to_bytes(32))
    name, payload = block.open()
    if passphrase is not None:
        clear, sealed = _split_locked(payload)
        cipher = _cipher(_passphrase(passphrase), clear[0], clear[1 : 1 + _SALT_BYTES])
        try:
            payload = cipher.decrypt(bytes(12), sealed, pem.header(name) + clear)
        except InvalidTag:
            raise InputError("wrong passphrase") from None
    return Suite(name).load_private_key(payload)


def read_public(block: pem.Block) -> PublicKey:
    """The key in a public key's block, or the one that a locked key of ours shows in the clear."""
    if block.label != pem.OPENSSL_PUBLIC:
        name, payload = block.open()
        if block.label == pem.LOCKED_KEY:
            payload = _split_locked(payload)[0][3 + _SALT_BYTES :]
        return Suite(name).load_public_key(payload)
    try:
        theirs = formats.load_pem_public_key(block.tidy())
    except (ValueError, UnsupportedAlgorithm):
        raise InputError(f"line {block.line}: not a valid P-256 public key") from None
    if not isinstance(theirs, ec.EllipticCurvePublicKey) or theirs.curve.name != "secp256r1":
        raise _other_algorithm(theirs)
    point = theirs.public_bytes(formats.Encoding.X962, formats.PublicFormat.CompressedPoint)
    return Suite("ecc").load_public_key(point)


def _split_locked(payload: bytes) -> tuple[bytes, bytes]:
    end = 3 + _SALT_BYTES + int.from_bytes(payload[1 + _SALT_BYTES : 3 + _SALT_BYTES])
    if len(payload) <= end + _TAG_BYTES or not 1 <= payload[0] <= _MOST_COST:
        raise InputError("the encrypted key is damaged")
    return payload[:end], payload[end:]


def _cipher(passphrase: bytes, cost: int, salt: bytes) -> AESGCM:
    """The salt is fresh, so the key serves once and its nonce can be zero."""
    return AESGCM(Scrypt(salt, 32, 2**cost, 8, 1).derive(passphrase))


def _passphrase(value: Data | str, *, normalised: bool = True) -> bytes:
    """Keyboards compose accents in two ways. OpenSSL takes the bytes as they come."""
    if isinstance(value, str):
        value = unicodedata.normalize("NFC", value) if normalised else value
        value = value.encode(errors="surrogateescape")
    if not (secret := as_bytes(value, "passphrase")):
        raise InputError("the passphrase is empty")
    return secret


def _require_p256(suite: Suite) -> None:
    if suite.name != "ecc":
        raise InputError(f"only keys of the suite ecc go to OpenSSL, and this is of {suite.name}")


def _other_algorithm(key: object) -> InputError:
    curve = getattr(getattr(key, "curve", None), "name", None)
    name = curve or type(key).__name__.removesuffix("PrivateKey").removesuffix("PublicKey")
    return InputError(f"this key is {name}; of OpenSSL's keys, Hecate reads P-256 (prime256v1)")
