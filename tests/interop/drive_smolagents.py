"""Runs a smolagents CodeAgent on our tools, with a scripted model, and prints what it found."""

# smolagents is installed only in the environment that runs this.
# mypy: disable-error-code="import-not-found, misc"

import json
import sys

from mcp import StdioServerParameters
from smolagents import ChatMessage, CodeAgent, MCPClient, Model

SETUP = json.loads(sys.argv[1])
STEP = """<code>
import json
found = query(sql="SELECT customer_name FROM receipts ORDER BY price DESC LIMIT 1")
final_answer(json.loads(found)["rows"][0][0])
</code>"""


class ScriptedModel(Model):
    def generate(self, *_: object, **__: object) -> ChatMessage:
        return ChatMessage(role="assistant", content=STEP)


if "url" in SETUP:
    headers = {"Authorization": f"Bearer {SETUP['token']}"}
    server = {"url": SETUP["url"], "transport": "streamable-http", "headers": headers}
else:
    server = StdioServerParameters(command=SETUP["command"][0], args=SETUP["command"][1:])

with MCPClient(server, structured_output=False) as tools:
    agent = CodeAgent(
        tools, ScriptedModel(), additional_authorized_imports=["json"], verbosity_level=-1
    )
    answer = agent.run("Who got the most expensive receipt?", max_steps=1)
    print(json.dumps({"tools": [tool.name for tool in tools], "answer": answer}))
