import os

from mcp import Client, StdioServerParameters

from research_assistant_benchmarks.world import COMMAND

QUESTION = "Which port does the Lantern daemon listen on?"


async def test_the_official_mcp_client_researches_over_stdio(docs, tmp_path):
    server = StdioServerParameters(
        command=COMMAND[0], args=[*COMMAND[1:], "mcp", "--allow", str(docs)], env=dict(os.environ)
    )
    async with Client(server) as client:

        async def call(name, /, **arguments):
            return (await client.call_tool(name, arguments)).structured_content

        result = await call("research", question=QUESTION, sources=[str(docs)])
        assert "7421" in result["summary"] and (await call("verify", markdown=result["markdown"]))["ok"]
        assert "7421" in (await call("read", source=str(docs / "handbook.md")))["text"]
        audit = await call("check", markdown="The Lantern daemon listens on port 80.", sources=[str(docs)])
        assert audit["claims"][0]["verdict"] == "contradicted"
        await call("watch_add", target=str(docs / "handbook.md"), name="w", topic="ports")
        await call("watch_check")
        await call("watch_pause", name="w")
        assert (await call("watch_list"))["result"][0]["paused"] and len((await call("inbox"))["result"]) == 1
        refused = await client.call_tool("read", {"source": str(tmp_path)})
        assert refused.is_error and "outside the folders" in refused.content[0].text
