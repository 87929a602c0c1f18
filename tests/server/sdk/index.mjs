// Snowflake's driver for Node, which is installed beside this file.

import { assertIsolated } from "../isolated.mjs";

assertIsolated();

export const { default: snowflake } = await import("snowflake-sdk");
