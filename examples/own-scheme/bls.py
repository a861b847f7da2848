"""BLS signatures under Hecate's own protocol.

hecate compare grid --duration 10 --suites hecc2,examples/own-scheme/bls.py
"""

from hecate import Group, own

G = Group("bls12-381")


class Bls(own.Suite):
    description = "BLS signatures on BLS12-381, explicit certificates"
    security_bits = 120

    def generate_key(self):
        secret = G.random_scalar()
        return secret, bytes(secret * G.g2.generator)

    def load_public_key(self, data):
        key = G.g2.from_bytes(data)
        if key == G.g2.identity:
            raise ValueError("the identity would verify anything")
        return key

    def sign(self, secret, message):
        return bytes(secret * G.hash_to_group(message))

    def verify(self, public, message, signature):
        left = G.pairing(G.from_bytes(signature), G.g2.generator)
        return left == G.pairing(G.hash_to_group(message), public)
