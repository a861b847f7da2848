"""The library's hashes and cipher against OpenSSL's."""

import hashlib

import pytest
from cryptography.hazmat.primitives.ciphers.aead import AESCCM

HASHES = ("md5", "sha1", "sha256", "sha512")


@pytest.fixture
def device(devices, target):
    return devices(target, "symmetric")


@pytest.mark.parametrize("name", HASHES)
def test_hashes_at_every_padding_boundary(device, rng, name):
    for length in (0, 55, 56, 64, 111, 112, 128, 200):
        message, cut = rng.randbytes(length), rng.randint(0, length)
        digest = device("hash", bytes([HASHES.index(name), cut]), message)
        assert digest == hashlib.new(name, message).digest()


def test_ccm(device, rng):
    for associated_length, length in [(0, 0), (0, 13), (1, 16), (14, 17), (15, 0), (31, 200)]:
        key, nonce, associated, text = map(rng.randbytes, (16, 12, associated_length, length))
        header = nonce + bytes([associated_length]) + associated
        device("set_key", key)
        sealed = device("seal", header, text)
        assert sealed == AESCCM(key).encrypt(nonce, text, associated)
        assert device("unseal", header, sealed) == text
        damaged = bytearray(sealed)
        damaged[rng.randrange(len(sealed))] ^= 1 << rng.randrange(8)
        refusal = device.attempt("unseal", header, damaged)
        assert (refusal.status, refusal.data) == ("bad_tag", bytes(length))


def test_the_suites_vectors(device, suite_vectors):
    for case in suite_vectors:
        derived = device("derive", case["agreed"], case["message"])
        assert derived == case["derived"]
        device("set_key", derived[:16])
        nonce = derived[16:20] + (258).to_bytes(8, "big")
        assert device("seal", nonce, b"\6header", case["message"]) == case["sealed"]
