import json
import re

from tests.support.api import ok


def test_every_reference_in_the_document_resolves(api):
    document = ok(api.http.get("/openapi.json"))
    named = set(re.findall(r'"\$ref": "([^"]+)"', json.dumps(document)))
    assert named <= {f"#/components/schemas/{name}" for name in document["components"]["schemas"]}


def test_every_route_is_described_and_every_body_has_an_example(api):
    for path, methods in ok(api.http.get("/openapi.json"))["paths"].items():
        for operation in methods.values():
            assert operation["description"], path
            for content in operation.get("requestBody", {}).get("content", {}).values():
                assert "example" in content or "examples" in content["schema"], path
