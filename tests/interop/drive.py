"""Makes the requests on stdin with an official Python client: see test_clients.py."""

# The SDK is installed only in the environments that run this.
# mypy: disable-error-code="import-not-found"

import asyncio
import json
import sys
from contextlib import AsyncExitStack
from typing import Any

import mcp
from mcp import types
from mcp.client.streamable_http import streamable_http_client

SETUP = json.loads(sys.argv[1])


class Driver:
    def __init__(self) -> None:
        self.client: Any = None
        self.about: dict[str, object] = {}
        self.approve = False
        self.seen: dict[str, Any] = {}

    async def connect(self, stack: AsyncExitStack) -> None:
        if "url" in SETUP:
            http = __import__("httpx" if SETUP["sdk"] == 1 else "httpx2").AsyncClient(
                headers={"Authorization": f"Bearer {SETUP['token']}"}, timeout=None
            )
            await stack.enter_async_context(http)
            transport = streamable_http_client(SETUP["url"], http_client=http)
        else:
            program, *arguments = SETUP["command"]
            transport = mcp.stdio_client(mcp.StdioServerParameters(command=program, args=arguments))

        if SETUP["sdk"] == 1:
            read, write, *_ = await stack.enter_async_context(transport)
            self.client = mcp.ClientSession(read, write, elicitation_callback=self.on_question)
            await stack.enter_async_context(self.client)
            hello = await self.client.initialize()
            self.about = {"version": hello.protocolVersion, "instructions": hello.instructions}
        else:
            mode = "auto" if SETUP["version"] >= "2026" else "legacy"
            client = mcp.Client(transport, mode=mode, elicitation_callback=self.on_question)
            self.client = await stack.enter_async_context(client)
            self.about = {"version": client.protocol_version, "instructions": client.instructions}

    async def on_question(self, _context: object, params: Any) -> Any:
        self.seen["asked"].append(params.message)
        if self.approve:
            return types.ElicitResult(action="accept", content={"approve": True})
        return types.ElicitResult(action="decline")

    async def on_progress(self, progress: float, *_: object) -> None:
        self.seen["progress"].append(progress)

    def start(self, method: str, params: dict[str, Any]) -> Any:
        match method:
            case "tools/call":
                return self.client.call_tool(**params, progress_callback=self.on_progress)
            case "completion/complete":
                ref = types.CompleteRequestParams.model_validate(params).ref
                return self.client.complete(ref, params["argument"])
        name = {
            "tools/list": "list_tools",
            "resources/list": "list_resources",
            "resources/templates/list": "list_resource_templates",
            "resources/read": "read_resource",
            "prompts/list": "list_prompts",
            "prompts/get": "get_prompt",
        }[method]
        return getattr(self.client, name)(**params)

    async def answer(self, method: str, params: dict[str, Any], approve: bool) -> object:
        self.approve = approve
        self.seen = {"asked": [], "progress": [], "faults": []}
        if method == "about":
            return self.seen | {"result": self.about}
        try:
            result = await self.start(method, params)
            self.seen["result"] = result.model_dump(mode="json", by_alias=True, exclude_none=True)
        except Exception as error:  # noqa: BLE001 - the test judges it.
            self.seen["error"] = str(error)
        return self.seen


async def main() -> None:
    driver = Driver()
    async with AsyncExitStack() as stack:
        await driver.connect(stack)
        while line := await asyncio.to_thread(sys.stdin.readline):
            print(json.dumps(await driver.answer(**json.loads(line))), flush=True)


asyncio.run(main())
