// Runs a pipeline on its traffic, as a sweep would, and judges it.

import { checkChoice, checkFinite } from "../checks.js";
import { judge, passingFailures } from "../verdict/check.js";
import { chooseDuration, DAY } from "../verdict/pace.js";
import type { Check } from "../verdict/types.js";
import { type AnySimulator, type Open, Trial, WHAT_IF_OPTIONS } from "./trial.js";
import type { CheckOptions, Pipeline } from "./types.js";

export const CHECK_OPTIONS = [...WHAT_IF_OPTIONS, "maxLag", "maxCredits", "strict"] as const;

export async function checkIn<S extends AnySimulator>(
  open: Open<S>,
  pipeline: Pipeline<S>,
  options: CheckOptions,
): Promise<Check> {
  const maxCredits = options.maxCredits === undefined ? undefined : checkFinite("maxCredits", options.maxCredits);
  const strict = checkChoice("strict", options.strict ?? false, [true, false]);
  const trial = await Trial.of(open, pipeline, options);
  const { simulator } = trial;
  try {
    const maxLag = options.maxLag === undefined ? undefined : await trial.millis("maxLag", options.maxLag, 0);
    const given = options.duration === undefined ? undefined : await trial.millis("duration", options.duration, 0);
    const duration = given ?? chooseDuration(await trial.timesToShow());
    const observation = await trial.run(trial.readyAt, duration, (fraction) => options.onProgress?.({ fraction }));
    const found = await simulator.check();
    const checked = judge(observation, [...found, ...passingFailures(observation, found)], {
      maxLag,
      maxCredits,
      per: given ?? DAY,
      strict,
    });
    for (const finding of checked.findings) {
      if (["lag-budget", "failing"].includes(finding.rule) && finding.name && !finding.place)
        finding.place = (await simulator.inspect(finding.name)).place;
    }
    return checked;
  } finally {
    simulator.close();
  }
}
