"""What GitHub's code scanning asks of a SARIF file.

The rules are from its pages "SARIF support for code scanning" and "SARIF results exceed one or more limits", and from
the errors with which its upload action fails.
"""

import gzip
import json
import re


def check_location(location):
    physical = location["physicalLocation"]
    uri = physical["artifactLocation"]["uri"]
    assert re.fullmatch(r"([\w.~/-]|%[0-9A-F]{2})+", uri, re.A) and not uri.startswith("/")
    assert ".." not in uri.split("/") and physical["region"]["startLine"] >= 1


def results_for_github(path):
    """The file's results, once it has met every rule."""
    assert len(gzip.compress(path.read_bytes(), 1)) < 10_000_000
    log = json.loads(path.read_text())
    assert log["$schema"] and log["version"] == "2.1.0"
    (run,) = log["runs"]
    assert all(invocation["executionSuccessful"] is True for invocation in run["invocations"])
    rules, results = run["tool"]["driver"]["rules"], run["results"]
    ids = {rule["id"] for rule in rules}
    assert run["tool"]["driver"]["name"] and len(ids) == len(rules) <= 25_000 and len(results) <= 25_000
    for rule in rules:
        assert all(0 < len(rule[key]["text"]) <= 1000 for key in ["shortDescription", "fullDescription", "help"])
        assert len(rule["name"]) <= 255 and len(rule.get("properties", {}).get("tags", [])) <= 10
    for result in results:
        assert result["ruleId"] in ids and result["message"]["text"].strip() and 1 <= len(result["locations"]) <= 10
        for location in result["locations"] + result.get("relatedLocations", []):
            check_location(location)
    alerts = {(result["ruleId"], result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
               result["partialFingerprints"]["primaryLocationLineHash"]) for result in results}
    assert len(alerts) == len(results), "GitHub would show two results as one"
    assert len({"suppressions" in result for result in results}) <= 1, "the standard's section 3.27.23"
    return results
