/** OpenCode's terminal dialog names a question's action and nothing else, so this shows the question beside it. */

import type { Plugin } from "@opencode/plugin/tui";

const SHOWN_MS = 10 * 60_000;

export default {
  id: "guard",
  setup({ data, ui }) {
    let shown: string | undefined;
    const stops = [
      data.on("permission.asked", ({ data: { id, metadata, message, sessionID } }) => {
        if (!metadata?.guard || !message) return;
        shown = id;
        ui.toast.show({
          title: "guard asks",
          message,
          variant: "warning",
          duration: SHOWN_MS,
          sessionID: data.session.root(sessionID),
        });
      }),
      data.on("permission.replied", ({ data: { requestID, reply } }) => {
        if (requestID === shown) ui.toast.show({ message: `guard: ${reply}`, duration: 1 });
      }),
    ];
    return () => {
      for (const stop of stops) stop();
    };
  },
} satisfies Plugin.Definition;
