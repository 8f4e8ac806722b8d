// Every setting of a recipe, by its dotted key, and the one that each option of the command line stands for.

import { ask } from "kit/server.js";

export const { fields, flags } = await ask("settings/schema").catch(() => ({ fields: {}, flags: {} }));
