"""A gate as JUnit XML, with a case for each rule."""

from xml.etree import ElementTree as xml

from comparator.report.gate_page import figures
from comparator.results.gate import Gate
from comparator.text import printable


def to_junit(gate: Gate) -> bytes:
    blocking = str(sum(check.status != "passed" for check in gate.rules))
    suites = xml.Element("testsuites")
    suite = xml.SubElement(
        suites, "testsuite", name="comparator gate", tests=str(len(gate.rules)), failures=blocking, errors="0"
    )
    for check in gate.rules:
        case = xml.SubElement(suite, "testcase", classname="comparator.gate", name=printable(check.rule))
        detail = printable(check.remedy or " ".join(figures(check)))
        if check.status == "passed":
            xml.SubElement(case, "system-out").text = detail
        else:  # an undecided rule blocks too, so it must not read as skipped
            xml.SubElement(case, "failure", type=check.status, message=f"{check.status}: {detail}")
    xml.indent(suites)
    return bytes(xml.tostring(suites, encoding="utf-8", xml_declaration=True))
