"""What a program written against one OpenAPI document would miss in another."""

_LOWER = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")
_UPPER = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")
# Whether one of these accepts all that another does cannot be worked out, so none may change.
_FIXED = ("pattern", "format", "multipleOf", "uniqueItems", "propertyNames", "allOf", "not")
_TYPES = ("null", "boolean", "number", "string", "array", "object")


def api_breaks(old, new):
    sent, received = _Schemas(old, new, is_input=True), _Schemas(old, new, is_input=False)
    for path, methods in old["paths"].items():
        for method, before in methods.items():
            place = f"{method.upper()} {path}"
            if (after := new["paths"].get(path, {}).get(method)) is None:
                yield f"{place} is gone"
                continue
            yield from sent.breaks(_inputs(before), _inputs(after), place)
            yield from received.breaks(_replies(before), _replies(after), place)


def input_breaks(old, new):
    """For plain JSON Schemas."""
    return _Schemas(old, new, is_input=True).breaks(old, new, "")


def as_object(properties, required=()):
    return {"type": "object", "properties": properties, "required": list(required)}


def _inputs(operation):
    named = {f"{each['in']}:{each['name']}": each for each in operation.get("parameters", ())}
    if body := operation.get("requestBody"):
        named["body"] = body | {"schema": _by_media_type(body)}
    required = [name for name, each in named.items() if each.get("required")]
    return as_object({name: each["schema"] for name, each in named.items()}, required)


def _replies(operation):
    replies = operation["responses"].items()
    return as_object({status: _by_media_type(reply) for status, reply in replies})


def _by_media_type(body):
    content = body.get("content", {}).items()
    return as_object({media_type: each.get("schema", {}) for media_type, each in content})


class _Schemas:
    """An input may come to accept more. A reply may gain fields and enum values."""

    def __init__(self, old, new, *, is_input):
        self._old, self._new, self._is_input = old, new, is_input

    def breaks(self, old, new, place, within=()):
        if (pair := (id(old), id(new))) in within or (not old and not new):
            return
        within = (*within, pair)
        if self._is_input and "default" in old and old["default"] != new.get("default"):
            yield f"{place} has another default"
        olds, news = _alternatives(old, self._old), _alternatives(new, self._new)
        for before in olds:
            fitting = [after for after in news if self._keeps_type(before, after)]
            found = [list(self._within_type(before, after, place, within)) for after in fitting]
            if found:
                yield from min(found, key=len)
            elif self._is_input:
                yield f"{place} no longer takes {before['type']}"
        if not self._is_input:
            for after in news:
                if not any(self._keeps_type(before, after) for before in olds):
                    yield f"{place} may now be {after['type']}"

    def _keeps_type(self, old, new):
        pair = (old["type"], new["type"])
        wider = ("integer", "number") if self._is_input else ("number", "integer")
        return pair[0] == pair[1] or pair == wider

    def _within_type(self, old, new, place, within):
        if "enum" in new and "enum" in old:
            yield from (f"{place} lost {word!r}" for word in old["enum"] if word not in new["enum"])
        yield from (_narrowings if self._is_input else _lost_promises)(old, new, place)
        for name, before in old.get("properties", {}).items():
            if (after := new.get("properties", {}).get(name)) is None:
                yield f"{place} {name} is gone"
            else:
                yield from self.breaks(before, after, f"{place} {name}", within)
        for part in ("items", "additionalProperties"):
            before, after = old.get(part), new.get(part)
            if before is not False and after is not False:
                before, after = (each if isinstance(each, dict) else {} for each in (before, after))
                yield from self.breaks(before, after, f"{place}[]", within)


def _narrowings(old, new, place):
    for name in new.get("required", ()):
        if name not in old.get("required", ()):
            yield f"{place} {name} is now required"
    if "enum" in new and "enum" not in old:
        yield f"{place} now takes only listed values"
    if new.get("additionalProperties") is False and old.get("additionalProperties") is not False:
        yield f"{place} no longer takes unknown fields"
    for names, sign in ((_LOWER, 1), (_UPPER, -1)):
        for name in names:
            if name in new and (name not in old or sign * new[name] > sign * old[name]):
                yield f"{place} has a tighter {name}"
    for name in _FIXED:
        if name in new and new[name] != old.get(name):
            yield f"{place} has another {name}"


def _lost_promises(old, new, place):
    for name in old.get("required", ()):
        if name in new.get("properties", {}) and name not in new.get("required", ()):
            yield f"{place} {name} may now be absent"


def _alternatives(schema, document):
    """The schema as a list of schemas that each have one type."""
    rest = {name: value for name, value in schema.items() if name not in ("$ref", "anyOf", "oneOf")}
    if "$ref" in schema:
        target = document
        for key in schema["$ref"].split("/")[1:]:
            target = target[key]
        return _alternatives(target | rest, document)
    if options := schema.get("anyOf") or schema.get("oneOf"):
        return [each for option in options for each in _alternatives(rest | option, document)]
    if "const" in rest:
        rest["enum"] = [rest["const"]]
    types = rest.get("type", _TYPES)
    return [rest | {"type": name} for name in ([types] if isinstance(types, str) else types)]
