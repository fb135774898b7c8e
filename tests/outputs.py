"""Builders of the outputs that the tests of floors, parts and samples share."""


def tool(name, description="Find things.", required=(), **parameters):
    schema = {"type": "object", "properties": parameters, "required": list(required)}
    return {"name": name, "description": description, "inputSchema": schema}


def result(*texts, structured=None, blocks=()):
    """An MCP result."""
    value = {"content": [*({"type": "text", "text": text} for text in texts), *blocks]}
    if structured is not None:
        value["structuredContent"] = structured
    return value
