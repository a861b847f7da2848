"""Certificates, implicit or explicit."""

from __future__ import annotations

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Literal

from hecate import _native
from hecate._crypto import pem
from hecate._crypto.arguments import Data, as_seconds
from hecate._native import InputError, InvalidCertificate

if TYPE_CHECKING:
    from hecate._crypto.keys import PublicKey
    from hecate._crypto.suite import Suite


class Certificate:
    """What an authority says of a key, from `issue_certificate` or `Suite.load_certificate`.

    Its claims are unproven until a signature verifies under `public_key`.
    """

    suite: Suite
    role: Literal["vehicle", "roadside"]
    issuer: bytes
    """The 8-byte name of the authority's key."""
    not_before: datetime
    not_after: datetime
    """The first moment at which it is no longer valid."""
    linkage: bytes
    """The value by which a revocation list names it; zeros if unused."""
    digest: bytes
    """The 8 bytes that stand for it on the air."""

    def __init__(self, suite: Suite, data: bytes) -> None:
        claims = _native.certificate_claims(data)
        self.suite, self._data = suite, data
        self.role, self.issuer = claims["role"], claims["issuer"]
        self.linkage, self.digest = claims["linkage"], claims["digest"]
        self.not_before = datetime.fromtimestamp(claims["not_before"], UTC)
        self.not_after = datetime.fromtimestamp(claims["not_after"], UTC)

    def public_key(self, authority: PublicKey, *, at: datetime | None = None) -> PublicKey:
        """The key that it names, if it is this authority's and is valid `at` (by default, now).

        Raises `InvalidCertificate` otherwise. An altered implicit certificate gives a key under
        which nothing verifies, and no error.
        """
        from hecate._crypto.keys import PublicKey

        self._check_issuer(authority)
        moment = as_seconds(datetime.now(UTC) if at is None else at, "at")
        if moment < self.not_before.timestamp():
            raise InvalidCertificate(f"the certificate is not valid until {iso(self.not_before)}")
        if moment >= self.not_after.timestamp():
            raise InvalidCertificate(f"the certificate expired at {iso(self.not_after)}")
        key = self.suite._native.extract_key(authority._signing, self._data)
        return PublicKey(self.suite, key, key if self.suite._one_key else None)

    def to_pem(self) -> bytes:
        """The certificate as a file's contents."""
        return pem.write(pem.CERTIFICATE, self.suite.name, self._data)

    @staticmethod
    def from_pem(data: Data | str) -> Certificate:
        """Reads what `to_pem` gave. Raises `ValueError` for anything else."""
        from hecate._crypto.suite import Suite

        name, payload = pem.find(data, "certificate").open()
        return Suite(name).load_certificate(payload)

    def _check_issuer(self, authority: PublicKey) -> None:
        try:
            ours = self.suite._own(authority)._signing.issuer_id()
        except InputError:
            suites = f"{self.suite.name} and the authority's is {authority.suite.name}"
            raise InvalidCertificate(f"the certificate's suite is {suites}") from None
        if ours != self.issuer:
            raise InvalidCertificate(
                f"the certificate is from the authority {self.issuer.hex()}, not {ours.hex()}"
            )

    def __bytes__(self) -> bytes:
        return self._data

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Certificate):
            return NotImplemented
        return self.suite == other.suite and self._data == other._data

    def __hash__(self) -> int:
        return hash(self._data)

    def __repr__(self) -> str:
        return f"<Certificate of {self.suite.name} for a {self.role}: {self.digest.hex()}>"


def iso(moment: datetime) -> str:
    """A moment in UTC, as in 2030-01-31T12:00:00Z."""
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
