/** The skill that both adapters offer. */

import { fileURLToPath } from "node:url";

export const SKILL_PATH = fileURLToPath(new URL("skill/SKILL.md", import.meta.url));
