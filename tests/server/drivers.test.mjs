// The real clients: Snowflake's drivers for Python and Node, and dbt.

import { ensureNodeDriver, ensurePython, testIsolated } from "./clients.mjs";

testIsolated("python", ensurePython);
testIsolated("node", ensureNodeDriver);
testIsolated("dbt", ensurePython);
