"""Checks an exchange with the stand-in against GitHub's OpenAPI description, named by FIRSTBAD_OPENAPI."""

import json
import os
import re
from functools import cache
from pathlib import Path


def described():
    return bool(os.environ.get("FIRSTBAD_OPENAPI"))


@cache
def _description():
    return json.loads(Path(os.environ["FIRSTBAD_OPENAPI"]).read_bytes())


def _follow(node):
    if "$ref" not in node:
        return node
    _, _, kind, name = node["$ref"].split("/")
    return _description()["components"][kind][name]


@cache
def _operation(method, path):
    """The most literal match wins, as `/issues/comments` does over `/issues/{number}`."""
    matches = [
        (template.count("{"), template, item[method.lower()])
        for template, item in _description()["paths"].items()
        if method.lower() in item
        and template.count("/") == path.count("/")
        and re.fullmatch(re.sub(r"\{[^}]+\}", "[^/]+", template), path)
    ]
    return min(matches)[2] if matches else None


def _errors(schema, value):
    from openapi_schema_validator import OAS30Validator

    validator = OAS30Validator({**schema, "components": _description()["components"]})
    # The description marks some lists of words and some unions as nullable without listing null in them.
    errors = (error for error in validator.iter_errors(value) if not _is_allowed_null(error))
    return [f"{error.json_path}: {error.message[:200]}" for error in errors]


def _is_allowed_null(error):
    return error.instance is None and (
        error.schema.get("nullable") or error.json_path.endswith(".archived_by")
    )


def _json_schema(node):
    return _follow(node).get("content", {}).get("application/json", {}).get("schema")


def violations(method, path, query, sent, status, answer):
    operation = _operation(method, path)
    if operation is None:
        return [f"{method} {path}: no such operation"]
    found = []
    parameters = {item["name"]: item for item in map(_follow, operation.get("parameters", ()))}
    for name, text in query.items():
        if name not in parameters:
            found.append(f"no parameter {name}")
            continue
        schema = parameters[name]["schema"]
        found += _errors(schema, int(text) if schema.get("type") == "integer" else text)
    if sent is not None:
        found += _errors(_json_schema(operation["requestBody"]), sent)
    if status < 400:
        response = operation["responses"].get(str(status))
        if response is None:
            found.append(f"no response {status}")
        elif schema := _json_schema(response):
            found += _errors(schema, answer)
    return [f"{method} {path}: {problem}" for problem in found]
