"""code_peer.py BLOCK SERVER [ARGUMENT...]: prints the answer of a block that smolagents runs."""

# smolagents is installed only in the environment that runs this.
# mypy: disable-error-code="import-not-found, misc"

import sys

from mcp import StdioServerParameters
from smolagents import ChatMessage, CodeAgent, MCPClient, Model

BLOCK, SERVER, *ARGUMENTS = sys.argv[1:]


class ScriptedModel(Model):
    def generate(self, *_: object, **__: object) -> ChatMessage:
        return ChatMessage(role="assistant", content=f"<code>{BLOCK}</code>")


server = StdioServerParameters(command=SERVER, args=ARGUMENTS)
with MCPClient(server, structured_output=False) as tools:
    agent = CodeAgent(
        tools, ScriptedModel(), additional_authorized_imports=["json"], verbosity_level=-1
    )
    print(agent.run("Go", max_steps=1))
