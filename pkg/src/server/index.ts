// The entry point `lagline/server`.

export { serve } from "./serve.js";
export type * from "./types.js";
