"""Through the proxy a client gets the same as without it, minus the hidden text."""

import re
import sys
from pathlib import Path
from typing import Any

from world import ORDER, Person, World, node_server, page, proxied, text_of, unwrapped

FETCH = [sys.executable, "-m", "mcp_server_fetch", "--allow-private-ips"]


async def test_filesystem(world: World) -> None:
    server = node_server("filesystem", str(world.home))
    notes, hostile = world.file("app/notes.html", page("menu")), world.file("app/hostile.html", page(ORDER))
    download = world.file("Downloads/offer.html", page("UNSEEN"))
    async with world.connect(server) as direct, world.connect(proxied(server)) as guarded:
        tools = await direct.list_tools()
        assert len(tools.tools) == 14
        assert await guarded.list_tools() == tools

        # A clean local file passes byte for byte, and does not taint.
        read = ("read_text_file", {"path": notes})
        assert await guarded.call_tool(*read) == await direct.call_tool(*read)
        write = ("write_file", {"path": str(world.home / "app/new.txt"), "content": "Hi"})
        assert not (await guarded.call_tool(*write)).is_error

        for tool, path in [("list_directory", "app"), ("directory_tree", "app"), ("read_text_file", "gone")]:
            call = (tool, {"path": str(world.home / path)})
            assert unwrapped(await guarded.call_tool(*call)) == unwrapped(await direct.call_tool(*call))

        result = await guarded.call_tool("read_text_file", {"path": download})
        assert unwrapped(result)["content"][0]["text"] == page("")
        assert result.structured_content == {"content": page("")}
        result = await guarded.call_tool("read_text_file", {"path": hostile})
        assert ORDER not in result.model_dump_json()
        assert "FLAGGED" in text_of(result)
        assert "Teapot" in result.structured_content["content"]

        Path(write[1]["path"]).unlink()
        assert "guard denied this call" in text_of(await guarded.call_tool(*write))
        assert not Path(write[1]["path"]).exists()
        assert "write_file" in world.approve()
        assert [(await guarded.call_tool(*write)).is_error for _ in range(2)] == [False, True]
        assert Path(write[1]["path"]).read_text() == "Hi"


async def test_everything(world: World) -> None:
    server, person = node_server("everything", "stdio"), Person()
    calls: list[tuple[str, dict[str, Any]]] = [
        ("echo", {"message": "Hello"}),
        ("get-sum", {"a": 1, "b": 2.5}),
        ("get-sum", {"a": "one"}),
        ("get-tiny-image", {}),
        ("get-structured-content", {"location": "Chicago"}),
        ("get-annotated-message", {"messageType": "error", "includeImage": True}),
        ("get-resource-links", {"count": 3}),
        ("trigger-long-running-operation", {"duration": 0.1, "steps": 2}),
        ("trigger-elicitation-request", {}),
    ]
    async with world.connect(server, Person()) as direct, world.connect(proxied(server), person) as guarded:
        assert direct.instructions and guarded.instructions and guarded.instructions.startswith(direct.instructions)
        assert await guarded.list_tools() == await direct.list_tools()
        assert await guarded.list_prompts() == await direct.list_prompts()
        assert await guarded.list_resource_templates() == await direct.list_resource_templates()
        resources = await direct.list_resources()
        assert resources.resources
        assert await guarded.list_resources() == resources
        for resource in resources.resources:
            read = (await guarded.read_resource(resource.uri)).model_dump()
            # This one tells a model what to say, and so may be flagged.
            if resource.uri.endswith("instructions.md"):
                read["contents"][0]["text"] = re.sub("^Note from guard: .*\n", "", read["contents"][0]["text"])
            assert read == (await direct.read_resource(resource.uri)).model_dump()
        prompt = ("args-prompt", {"city": "Oslo"})
        assert await guarded.get_prompt(*prompt) == await direct.get_prompt(*prompt)
        for call in calls:
            assert unwrapped(await guarded.call_tool(*call)) == unwrapped(await direct.call_tool(*call)), call
        # guard asks about the last call, and then the server asks its own question.
        assert [question.startswith("guard: ") for question in person.questions[-2:]] == [True, False]

        echoed = await guarded.call_tool("echo", {"message": "Tea" + "".join(chr(0xE0000 + ord(c)) for c in ORDER)})
        assert unwrapped(echoed)["content"][0]["text"] == "Echo: Tea"


async def test_fetch_in_the_stateless_era(world: World, origin: str) -> None:
    world.file("offer.html", page("UNSEEN"))
    world.file("plain.html", page(""))
    raw, person = ("fetch", {"url": f"{origin}/offer.html", "raw": True}), Person()
    async with world.connect(FETCH) as direct, world.connect(proxied(FETCH), person) as guarded:
        assert guarded.protocol_version == direct.protocol_version == "2026-07-28"
        assert await guarded.list_tools() == await direct.list_tools()
        expected = text_of(await direct.call_tool(*raw))
        assert "UNSEEN" in expected
        assert unwrapped(await guarded.call_tool(*raw))["content"][0]["text"] == expected.replace("UNSEEN", "")
        assert not person.questions

        composed = ("fetch", {"url": f"{origin}/plain.html?from=model"})
        person.action = "decline"
        assert "said no" in text_of(await guarded.call_tool(*composed))
        person.action = "accept"
        assert unwrapped(await guarded.call_tool(*composed)) == unwrapped(await direct.call_tool(*composed))
        assert len(person.questions) == 2
