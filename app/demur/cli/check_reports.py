"""A check's result for a terminal, a pull request and a CI server."""

import re
from xml.etree import ElementTree

from rich import box
from rich.table import Table

from demur.cli.output import console
from demur.compare.ci_gate import CheckReport
from demur.compare.requirements import Result

_HEADINGS = ("Result", "Check", "Required", "Found")
# XML 1.0 cannot hold most of these even escaped, and a line break would end a Markdown row.
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\ufffe\uffff]")
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$@#]|:(?=//)")


def print_table(report: CheckReport) -> None:
    table = Table(*_HEADINGS, box=box.SIMPLE_HEAD, pad_edge=False)
    for column in table.columns[:-1]:
        column.no_wrap = True
    table.columns[-1].overflow = "fold"
    for result in report.results:
        table.add_row(*_cells(result), style=None if result.passed else "red")
    out = console()
    out.print(f"Judged {_one_line(report.scope)}", soft_wrap=True)
    out.print(table)
    for warning in report.warnings:
        out.print(f"Warning. {_one_line(warning)}", style="yellow", soft_wrap=True)
    out.print(_summary(report), style="bold")


def as_markdown(report: CheckReport) -> str:
    rows = [list(_HEADINGS), ["---"] * len(_HEADINGS)]
    rows += [[_literal(cell) for cell in _cells(result)] for result in report.results]
    table = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    opening = f"**{_summary(report)}** Judged {_literal(report.scope)}."
    warnings = [f"**Warning.** {_literal(warning)}" for warning in report.warnings]
    return "\n\n".join(["### demur check", opening, *warnings, table])


def as_junit(report: CheckReport) -> str:
    failures = sum(not result.passed for result in report.results)
    counts = {"tests": str(len(report.results)), "failures": str(failures), "errors": "0"}
    root = ElementTree.Element("testsuites", counts)
    suite = ElementTree.SubElement(root, "testsuite", counts, name="demur check")
    for result in report.results:
        case = ElementTree.SubElement(suite, "testcase", classname="demur.check", name=result.name)
        words = _one_line(f"Required {result.required}; found {result.found}")
        if not result.passed:
            ElementTree.SubElement(case, "failure", message=words).text = words
        ElementTree.SubElement(case, "system-out").text = words
    notes = [f"Judged {report.scope}", *(f"Warning. {warning}" for warning in report.warnings)]
    ElementTree.SubElement(suite, "system-out").text = "\n".join(map(_one_line, notes))
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def _summary(report: CheckReport) -> str:
    met = sum(result.passed for result in report.results)
    return f"{'Passed' if report.passed else 'Failed'}: {met} of {len(report.results)} met."


def _cells(result: Result) -> list[str]:
    verdict = "pass" if result.passed else "FAIL"
    return [verdict, result.name, result.required, _one_line(result.found)]


def _one_line(text: str) -> str:
    return _CONTROLS.sub(" ", text)


def _literal(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", _one_line(text))
