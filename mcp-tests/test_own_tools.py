"""`guard-cli mcp` with no server, in both eras."""

import pytest

from world import BINARY, ORDER, Person, World, page, text_of, unwrapped


@pytest.mark.parametrize(("mode", "version"), [("auto", "2026-07-28"), ("legacy", "2025-11-25")])
async def test_fetch_and_read_document(world: World, origin: str, mode: str, version: str) -> None:
    path, person = world.file("offer.html", page(ORDER)), Person("decline")
    async with world.connect([BINARY, "mcp"], person, mode) as client:
        assert client.protocol_version == version
        assert [tool.name for tool in (await client.list_tools()).tools] == ["fetch", "read_document"]
        for call in [("fetch", {"url": f"{origin}/offer.html"}), ("read_document", {"path": path})]:
            result = await client.call_tool(*call)
            assert unwrapped(result)["content"][0]["text"] == "Kettle\n\nTeapot\n"
            assert "FLAGGED" in text_of(result)
        assert not person.questions

        secret = await client.call_tool("read_document", {"path": world.file(".env", "KEY=SECRET")})
        assert len(person.questions) == 1
        assert "SECRET" not in text_of(secret)
