// The tests of `lagline dbt` with the real dbt, which take a few minutes.

import { ensurePython, testIsolated } from "./clients.mjs";

testIsolated("dbt-pipeline", ensurePython);
