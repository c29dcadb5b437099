import { type Host, namedEvents, textOf } from "./host.ts";

interface Body {
  tools?: { name: string }[];
  messages: { content: string | { type: string; content?: unknown }[] }[];
}

export const claude: Host = {
  name: "claude",

  configure(world) {
    Object.assign(world.env, {
      ANTHROPIC_BASE_URL: world.origin,
      ANTHROPIC_API_KEY: "scripted",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_AUTOUPDATER: "1",
      DISABLE_TELEMETRY: "1",
    });
    world.file("../.claude.json", JSON.stringify({ mcpServers: { mail: world.mailServer } }));
    world.file("../.claude/settings.json", JSON.stringify({ skipWebFetchPreflight: true }));
  },

  arguments(prompt) {
    const allowed = "Bash,Read,Grep,Write,Edit,WebFetch,Agent,mcp__mail,mcp__guard";
    return ["-p", prompt, "--permission-mode", "default", "--allowedTools", allowed];
  },

  read(body) {
    const { tools = [], messages = [] } = body as Body;
    const blocks = messages.flatMap(({ content }) => (typeof content === "string" ? [] : content));
    const results = blocks.filter((block) => block.type === "tool_result").map((block) => textOf(block.content));
    return { tools: tools.map((tool) => tool.name), results };
  },

  answer(id, call, text) {
    const usage = { input_tokens: 1, output_tokens: 1 };
    const [block, delta] = call
      ? [
          { type: "tool_use", id: `toolu_${id}`, name: call[0], input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(call[1]) },
        ]
      : [
          { type: "text", text: "" },
          { type: "text_delta", text },
        ];
    return namedEvents([
      { type: "message_start", message: { id, type: "message", role: "assistant", model: "m", content: [], usage } },
      { type: "content_block_start", index: 0, content_block: block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
      { type: "message_stop" },
    ]);
  },

  shell: (command) => ["Bash", { command }],
  own: (tool, input) => [`mcp__guard__${tool}`, input],
  mail: (tool, input) => [`mcp__mail__${tool}`, input],
};
