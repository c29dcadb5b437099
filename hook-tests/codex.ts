import { type Host, namedEvents, type ToolCall, textOf } from "./host.ts";

interface Body {
  tools?: { name?: string; type: string }[];
  input: { type: string; output?: unknown; tools?: { name?: string; type: string }[] }[];
}

function directCall(id: string, [name, input]: ToolCall): object {
  const [, namespace, bare] = name.match(/^(mcp__.+?)__(.+)$/) ?? [];
  return { type: "function_call", call_id: id, name: bare ?? name, namespace, arguments: JSON.stringify(input) };
}

function scriptedCall(id: string, [name, input]: ToolCall): object {
  const script = `text(await tools.${name}(${JSON.stringify(input)}))`;
  return { type: "custom_tool_call", call_id: id, name: "exec", input: script };
}

function codexWith(model: string, itemOf: (id: string, call: ToolCall) => object): Host {
  return {
    name: "codex",

    configure(world) {
      world.env.SCRIPTED_KEY = "scripted";
      const settings = `model = "${model}"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"
features = { plugins = false, remote_plugin = false, apps = false, daemon_auto_start = false, daemon_updates = false }

[model_providers.scripted]
name = "scripted"
base_url = "${world.origin}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"

[mcp_servers.mail]
command = ${JSON.stringify(world.mailServer.command)}
args = ${JSON.stringify(world.mailServer.args)}
required = true
startup_timeout_sec = 60
default_tools_approval_mode = "approve"
`;
      world.file("../.codex/config.toml", settings);
    },

    arguments: (prompt) => [
      "exec",
      "--skip-git-repo-check",
      "-s",
      "workspace-write",
      "--dangerously-bypass-hook-trust",
      prompt,
    ],

    read(body) {
      const { tools = [], input = [] } = body as Body;
      const offered = [...tools, ...input.flatMap((item) => item.tools ?? [])];
      const results = input.filter((item) => item.output !== undefined).map((item) => textOf(item.output));
      return { tools: offered.map((tool) => tool.name ?? tool.type), results };
    },

    answer(id, call, text) {
      const message = { type: "message", role: "assistant", id, content: [{ type: "output_text", text }] };
      return namedEvents([
        { type: "response.created", response: { id } },
        { type: "response.output_item.done", item: call ? itemOf(id, call) : message },
        { type: "response.completed", response: { id } },
      ]);
    },

    shell: (cmd) => ["exec_command", { cmd }],
    own: (tool, input) => [`mcp__guard__${tool}`, input],
    mail: (tool, input) => [`mcp__mail__${tool}`, input],
  };
}

/** Codex with a model that calls tools itself. */
export const codex = codexWith("gpt-5.5", directCall);
/** Codex with a model that writes a script, which calls them. */
export const codexInCodeMode = codexWith("gpt-6.2-sol", scriptedCall);
