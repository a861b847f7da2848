"""Quoted figures of Routis, Dagas and Roussaki (2024), each for ECC, HECC-2 and HECC-3.

The paper draws its figures without numbers, so these are the means of the logs that the authors
published with their code (commit 3183e8d; a Core i5-10300H, NTL 5.5, ns-3.30).
"""

SCHEMES = ("ECC", "HECC-2", "HECC-3")

TIME_MS = {
    "keygen": (0.5578, 9.0663, 14.0936),
    "cert_generate": (1.6891, 27.4546, 43.3586),
    "cert_extract": (0.6827, 9.479, 14.4293),
    "cert_receive": (0.6142, 18.524, 28.6676),
    "encrypt": (1.1461, 18.1323, 28.5999),
    "decrypt": (0.603, 18.1159, 29.1337),
    "sign": (0.6941, 24.524, 42.8913),
    "verify": (2.115, 15.4633, 25.1298),
    "encode": (0.1259, 0.0873, 0.0831),
    "decode": (0.0014, 0.5639, 0.5641),
}

SIZE_BYTES = {
    "RSU_CERT_BROADCAST": (65, 84, 117),
    "VEHICLE_SEND_JOIN_RSU": (197, 176, 300),
    "RSU_ACCEPT": (331, 310, 599),
    "RSU_INFORM_LEADER": (163, 142, 199),
    "GL_LEADERSHIP_PROOF": (158, 137, 195),
    "VEHICLE_SEND_JOIN_GL": (197, 176, 300),
    "GL_ACCEPT": (331, 310, 599),
    "VEHICLE_INFORM": (147, 126, 151),
    "GL_AGGREGATED_INFORM_RSU": (516, 575, 568),
}
AGGREGATED_REPORTS = (9, 11, 10)
JOINS_SENT = (60, 60, 60)

ENERGY_J = {
    "RECEIVE_CERT": (0.0001042, 0.000118, 0.0001445),
    "EXTRACT_GL_PROOF": (0.000322, 0.000316, 0.000387),
    "RECEIVE_ACCEPT_SYMMETRIC": (1.1668691, 1.1820366, 1.0463421),
    "EXTRACT_JOIN_GL_SEND_ACCEPT": (0.8814538, 0.7138577, 0.7463914),
    "EXTRACT_INFO_GL": (0.7759353, 0.3334721, 0.4042743),
}
IDLE_SHARE = {
    "RECEIVE_ACCEPT_SYMMETRIC": (0.99964, 0.99956, 0.99933),
    "EXTRACT_JOIN_GL_SEND_ACCEPT": (0.99947, 0.99923, 0.99878),
    "EXTRACT_INFO_GL": (0.99921, 0.99861, 0.99762),
}

# The same code on NTL 11.5.1 and Crypto++ 8.7, as multiples of one P-256 key agreement by
# OpenSSL 3.0 in the same process, on an AMD Zen 3 core.
AGREEMENTS = {
    "keygen": (8.84, 105, 187),
    "cert_generate": (27.6, 318, 567),
    "cert_extract": (9.76, 111, 185),
    "cert_receive": (9.47, 222, 377),
    "encrypt": (17.8, 211, 375),
    "decrypt": (8.74, 211, 372),
    "sign": (11.6, 321, 504),
    "verify": (34.6, 205, 306),
    "encode": (0.609, 0.384, 0.528),
    "decode": (0.00754, 5.53, 7.1),
}
