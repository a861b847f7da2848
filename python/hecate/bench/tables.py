"""A run's timings, as people read them."""

from collections.abc import Sequence

from hecate._output.tables import Cell, Shown, Table, number
from hecate.bench import Document

_ORDER = (
    *("keygen", "sign", "verify", "verify_batch", "verify_known", "precompute", "agree"),
    *("encrypt", "decrypt", "cert_generate", "cert_extract", "cert_receive", "encode", "decode"),
)


def cell(row: Document | None) -> Cell:
    """A timing with its spread: half the distance between the quartiles."""
    if row is None:
        return None
    spread = (row["q3_us"] - row["q1_us"]) / 2 / row["us"]
    return Shown(row["us"], f"{number(row['us'])} ±{spread:.0%}")


def by_operation(document: Document, names: Sequence[str], stem: str, title: str) -> Table:
    """A row for each operation and a column for each name. The fastest secure one is stressed."""
    found = {(r["operation"], r["name"]): r for r in document["results"] if r["name"] in names}
    present = dict.fromkeys(operation for operation, _ in found)
    operations = [*(o for o in _ORDER if o in present), *(o for o in present if o not in _ORDER)]
    weak = {name for name, facts in document["suites"].items() if facts["weak"]}
    best = set()
    for index, operation in enumerate(operations):
        rivals = [name for name in names if (operation, name) in found and name not in weak]
        if len(rivals) > 1 and operation not in ("hash", "aead"):
            fastest = min(rivals, key=lambda name: found[operation, name]["us"])
            best.add((index, 1 + names.index(fastest)))
    columns = ["Operation", *(f"{name} (weak)" if name in weak else name for name in names)]
    rows = [[o, *(cell(found.get((o, name))) for name in names)] for o in operations]
    return Table(stem, title, columns, rows, basis=["measured"], best=frozenset(best))


def suite_table(document: Document) -> Table:
    """The suites' operations."""
    return by_operation(document, list(document["suites"]), "suites", "Suites, µs per operation")


def answer(document: Document) -> list[str]:
    """The secure suites in order of the operation that vehicles do most."""
    secure = {name for name, facts in document["suites"].items() if not facts["weak"]}
    rows = [r for r in document["results"] if r["operation"] == "verify" and r["name"] in secure]
    rates = [f"{r['name']} {1e6 / r['us']:,.0f}" for r in sorted(rows, key=lambda r: r["us"])]
    return [f"Signatures that one core verifies in a second: {'; '.join(rates)}."] if rates else []


def suite_notes(document: Document) -> list[str]:
    """Each suite's strength, to stand beside its timings."""
    return [
        f"{name}: {facts['description']}; about {facts['security_bits']} bits."
        + (f" {facts['note']}" if facts["note"] else "")
        for name, facts in document["suites"].items()
    ]


def method(document: Document) -> str:
    """How the figures were taken."""
    return (
        f"Measured on {document['processor']} with the {document['backend']} back end. Each time "
        f"is the median of {document['rounds']} interleaved rounds of the thread's processor "
        "time, ± half the distance between the quartiles. Calls are whole, with hashing, encoding "
        "and the system's randomness; keys are parsed beforehand, inputs rotate, and every "
        "result is checked."
    )
