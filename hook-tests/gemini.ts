import { type Host, textOf } from "./host.ts";

interface Body {
  tools?: { functionDeclarations?: { name: string }[] }[];
  contents: { parts: { functionResponse?: { response: { output?: string; error?: string } } }[] }[];
}

export const gemini: Host = {
  name: "gemini",

  configure(world) {
    Object.assign(world.env, {
      GEMINI_API_KEY: "scripted",
      GOOGLE_GEMINI_BASE_URL: world.origin,
      GEMINI_CLI_TRUST_WORKSPACE: "true",
      GEMINI_CLI_NO_RELAUNCH: "true",
    });
    const settings = {
      security: { auth: { selectedType: "gemini-api-key" } },
      model: { disableLoopDetection: true },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      tools: { useRipgrep: false },
      mcpServers: { mail: world.mailServer },
    };
    world.file("../.gemini/settings.json", JSON.stringify(settings));
  },

  arguments: (prompt) => ["-m", "gemini-2.5-flash", "--approval-mode", "yolo", "-p", prompt],

  read(body) {
    const { tools = [], contents = [] } = body as Body;
    const responses = contents.flatMap(({ parts }) => parts).flatMap((part) => part.functionResponse?.response ?? []);
    return {
      tools: tools.flatMap((group) => group.functionDeclarations ?? []).map((tool) => tool.name),
      results: responses.map((response) => response.output ?? `error: ${textOf(response.error)}`),
    };
  },

  answer(id, call, text) {
    const part = call ? { functionCall: { id, name: call[0], args: call[1] } } : { text };
    const candidates = [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }];
    return `data: ${JSON.stringify({ candidates, usageMetadata: { promptTokenCount: 1, totalTokenCount: 2 } })}\n\n`;
  },

  shell: (command) => ["run_shell_command", { command }],
  own: (tool, input) => [`mcp_guard_${tool}`, input],
  mail: (tool, input) => [`mcp_mail_${tool}`, input],
};
