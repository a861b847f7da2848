"""Suites, keys and certificates. The cryptography itself is native."""

from hecate._crypto.certificate import Certificate
from hecate._crypto.keys import PrivateKey, PublicKey
from hecate._crypto.suite import Suite
from hecate._native import InvalidCertificate, InvalidCiphertext, InvalidSignature

__all__ = [
    "Certificate",
    "InvalidCertificate",
    "InvalidCiphertext",
    "InvalidSignature",
    "PrivateKey",
    "PublicKey",
    "Suite",
]
