// Traffic that a feed did not deliver, which leaves credits and lags too low.

import { html, nothing } from "lit";
import type { Report } from "lagline/worker";
import { count, plural, shortName } from "../format.ts";
import type { Session } from "../session/session.ts";
import { callout } from "../widgets/parts.ts";

export function feedLosses({ calendar, graph }: Session, feeds: Report["feeds"]): unknown[] {
  return feeds.map((feed) => {
    const { delivered, lost, cause, stopped } = feed;
    const facts = [
      lost > 0 && `lost ${count(lost)} of ${plural(lost + delivered, "change")}`,
      stopped !== null && `stopped at ${calendar.moment(stopped, graph.now)}`,
    ].filter(Boolean);
    if (facts.length === 0) return nothing;
    const heading = `The feed of ${shortName(feed)} ${facts.join(", and ")}.`;
    return callout("warn", html`<p><strong>${heading}</strong> So credits and lags are too low. ${cause}</p>`);
  });
}
