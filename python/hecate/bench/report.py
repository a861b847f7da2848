"""What `hecate bench` says of a run, in the terminal and as a page."""

from hecate._output.page import Block, Page, Section
from hecate._output.tables import Table
from hecate.bench import Document, peers, tables


def all_tables(document: Document) -> list[Table]:
    """Every table that the run has figures for."""
    found = [tables.suite_table(document)] if document["suites"] else []
    if "ratios" in document:
        found += [peers.timing_table(document), *peers.ratio_tables(document)]
    return [table for table in found if table.rows]


def answer(document: Document) -> list[str]:
    """The result in a few sentences."""
    return peers.answer(document) if "ratios" in document else tables.answer(document)


def warnings(document: Document) -> list[str]:
    """What may make the figures mislead."""
    debug = [] if document["optimised"] else ["This is a debug build: its timings mislead."]
    return debug + (peers.missing(document) if "ratios" in document else [])


def method(document: Document) -> list[str]:
    """What was timed, and how."""
    versions = [peers.versions(document)] if "ratios" in document else []
    return [*tables.suite_notes(document), *versions, tables.method(document)]


def page(document: Document) -> Page:
    """The report."""
    figures: list[Block] = [peers.figure(document)] if "ratios" in document else []
    return Page(
        title="Cryptography on this machine",
        facts={"Processor": document["processor"], "Back end": document["backend"]},
        answer=answer(document),
        warnings=warnings(document),
        sections=[
            Section("Timings", [*figures, *all_tables(document)]),
            Section("Method", method(document)),
        ],
    )
