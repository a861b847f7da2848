"""Suites, keys and certificates from Python."""

import copy
import pickle
import sys
import threading
from datetime import UTC, datetime, timedelta

import hecate
import pytest
from cryptography.hazmat.primitives.asymmetric import ec, mldsa, utils
from cryptography.hazmat.primitives.hashes import SHA256

GROUPS = ["ecc", "hecc2", "hecc2-full", "hecc3", "ristretto255"]
SECURE = [*GROUPS, "ml-dsa", "fn-dsa"]
START = datetime(2030, 1, 1, tzinfo=UTC)


def flipped(data, bit=0):
    return bytes(byte ^ (1 << bit % 8) * (at == bit // 8) for at, byte in enumerate(data))


@pytest.fixture(params=SECURE)
def suite(request):
    return hecate.Suite(request.param)


def test_the_secure_suites_are_all_tested():
    assert {name for name in hecate.Suite.names() if not hecate.Suite(name).weak} == set(SECURE)


def test_a_stored_key_signs_and_decrypts(suite):
    first = suite.generate_key()
    key = suite.load_private_key(first.private_bytes())
    public = suite.load_public_key(bytes(first.public_key))
    assert public == key.public_key == public.precomputed() == pickle.loads(pickle.dumps(public))
    signature = key.sign(bytearray(b"brake"))
    assert len(signature) == suite.signature_bytes
    public.precomputed().verify(memoryview(signature), b"brake")
    for bad in (flipped(signature, 70), signature[:-1], b""):
        with pytest.raises(hecate.InvalidSignature):
            public.verify(bad, b"brake")
    ciphertext = public.encrypt(b"route")
    assert key.decrypt(ciphertext) == b"route"
    for bad in (flipped(ciphertext, 9), ciphertext[:-1], b""):
        with pytest.raises(hecate.InvalidCiphertext):
            key.decrypt(bad)


@pytest.mark.parametrize("name", GROUPS)
def test_two_keys_agree(name):
    a, b, c = (hecate.Suite(name).generate_key() for _ in range(3))
    assert a.exchange(b.public_key) == b.exchange(a.public_key) != a.exchange(c.public_key)


def test_a_certificate_names_its_holders_key_while_it_is_valid(suite):
    authority, request, stranger = (suite.generate_key() for _ in range(3))
    root = authority.public_key
    issued, reply = authority.issue_certificate(
        request.public_key, role="roadside", not_before=START
    )
    key = request.accept_certificate(issued, reply, root)
    certificate = hecate.Certificate.from_pem(suite.load_certificate(bytes(issued)).to_pem())
    end = START + timedelta(days=7)
    assert (certificate.role, certificate.not_before, certificate.not_after) == (
        "roadside",
        START,
        end,
    )
    assert certificate.public_key(root, at=START) == key.public_key
    assert hecate.PrivateKey.from_pem(key.to_pem()).public_key == key.public_key
    for moment, cause in ((START - timedelta(microseconds=1), "not valid until"), (end, "expired")):
        with pytest.raises(hecate.InvalidCertificate, match=cause):
            certificate.public_key(root, at=moment)
    with pytest.raises(hecate.InvalidCertificate, match="is from the authority"):
        certificate.public_key(stranger.public_key, at=START)
    with pytest.raises(hecate.InvalidCertificate):
        stranger.accept_certificate(issued, reply, root)


def test_a_batch_names_each_bad_signature(suite):
    keys = [suite.generate_key() for _ in range(3)]
    batch = [(keys[i % 3].public_key, keys[i % 3].sign(b"%d" % i), b"%d" % i) for i in range(11)]
    suite.verify_batch(iter(batch))
    suite.verify_batch([])
    batch[0] = (keys[1].public_key, *batch[0][1:])
    batch[5] = (batch[5][0], b"", b"5")
    batch[10] = (*batch[10][:2], b"other")
    with pytest.raises(hecate.InvalidSignature, match="3 of 11") as raised:
        suite.verify_batch(batch)
    assert raised.value.indices == [0, 5, 10]


def test_other_threads_run_during_a_batch():
    suite = hecate.Suite("ecc")
    key = suite.generate_key()
    batch = [(key.public_key, key.sign(b""), b"")] * 200
    go, ran = threading.Event(), []
    thread = threading.Thread(target=lambda: ran.append(go.wait()))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # Now only a call that lets go of the lock lets the thread run.
    try:
        thread.start()
        go.set()
        for _ in range(500):
            if not ran:
                suite.verify_batch(batch)
        assert ran
    finally:
        sys.setswitchinterval(interval)
        thread.join()


def test_ecc_is_openssls_ecdsa():
    key = hecate.Suite("ecc").generate_key()
    theirs = ec.derive_private_key(int.from_bytes(key.private_bytes()), ec.SECP256R1())
    r, s = utils.decode_dss_signature(theirs.sign(b"m", ec.ECDSA(SHA256())))
    key.public_key.verify(r.to_bytes(32) + s.to_bytes(32), b"m")
    ours = key.sign(b"m")
    der = utils.encode_dss_signature(int.from_bytes(ours[:32]), int.from_bytes(ours[32:]))
    theirs.public_key().verify(der, b"m", ec.ECDSA(SHA256()))


def test_ml_dsa_is_openssls():
    suite = hecate.Suite("ml-dsa")
    key = suite.generate_key()
    theirs = mldsa.MLDSA44PrivateKey.from_seed_bytes(key.private_bytes()[:32])
    assert theirs.public_key().public_bytes_raw() == bytes(key.public_key)[:1312]
    key.public_key.verify(theirs.sign(b"m"), b"m")
    theirs.public_key().verify(key.sign(b"m"), b"m")
    certificate = bytes(key.issue_certificate(suite.generate_key().public_key)[0])
    text, signature = certificate[:-2420], certificate[-2420:]
    theirs.public_key().verify(signature, text, b"hecate/v1/certificate")
    with pytest.raises(hecate.InvalidSignature):
        key.public_key.verify(signature, text)


def test_misuse_is_refused_in_words():
    suite = hecate.Suite("hecc2")
    key, foreign = suite.generate_key(), hecate.Suite("hecc2-full").generate_key()
    lattice = hecate.Suite("ml-dsa").generate_key()
    signing_half = lattice.suite.load_public_key(bytes(lattice.public_key)[:1312])
    issue = key.issue_certificate
    for call, error, words in [
        (lambda: hecate.Suite("hec2"), ValueError, "Did you mean 'hecc2'"),
        (lambda: key.sign("text"), TypeError, "message must be bytes"),
        (lambda: key.sign(5), TypeError, "message must be bytes"),
        (lambda: key.exchange(foreign.public_key), ValueError, "belongs to the suite hecc2-full"),
        (lambda: key.exchange(key), TypeError, "expected a PublicKey"),
        (lambda: lattice.exchange(lattice.public_key), ValueError, "ml-dsa has no key agreement"),
        (lambda: signing_half.encrypt(b""), ValueError, "only signs"),
        (lambda: suite.load_public_key(bytes(31)), ValueError, "32 bytes, not 31"),
        (lambda: suite.load_public_key(b"\xff" * 32), ValueError, "not a valid key"),
        (lambda: suite.load_private_key(bytes(32)), ValueError, "not a valid key"),
        (lambda: lattice.suite.load_private_key(bytes(64)), ValueError, "not a valid key"),
        (lambda: key.public_key.encrypt(bytes(2**24)), ValueError, "at most 16,777,215"),
        (lambda: issue(key.public_key, role="car"), ValueError, "unknown role"),
        (lambda: issue(key.public_key, not_before=datetime(2030, 1, 1)), ValueError, "time zone"),
        (lambda: issue(key.public_key, not_before=START, not_after=START), ValueError, "must end"),
        (lambda: issue(key.public_key, not_after=START.replace(2200)), ValueError, "2106"),
        (lambda: pickle.dumps(key), TypeError, "private_bytes"),
    ]:
        with pytest.raises(error, match=words):
            call()
    assert copy.deepcopy(key) is key
    assert key.private_bytes()[:4].hex() not in repr(key)
