// The main job, for a simulator of either kind. It gives "15".

import { readTable } from "lagline";

export async function job(sim) {
  // The CSV parser is a chunk of its own, which a bundler has to follow.
  const tables = { orders: await readTable("id,amount\n1,10\n") };
  await sim.load(
    "create dynamic table revenue target_lag = '1 minute' warehouse = w as select sum(amount) as total from orders",
    { tables },
  );
  // The sandbox is a file of its own too, found by its address.
  await sim.execute(`create procedure add_order() returns string language javascript as $$
    snowflake.execute({ sqlText: "insert into orders values (2, 5)" }) $$; call add_order()`);
  await sim.advance("2 minutes");
  const [{ TOTAL }] = await sim.query("select total from revenue");
  sim.close();
  return String(TOTAL);
}
