// The panes that the playground and a served account's page have in common.

import { html, type TemplateResult } from "lit";
import type { Session } from "../session/session.ts";
import "../widgets/splitter.ts";
import "./dag/dag.ts";
import "./inspector/inspector.ts";
import "./timeline/timeline.ts";

export const splitter = (pane: string, orientation: string, after = false): TemplateResult =>
  html`<lagline-splitter
    pane=${pane}
    ?after=${after}
    aria-orientation=${orientation}
    aria-label="Resize the ${pane}"
  ></lagline-splitter>`;

export function pipelinePanes(session: Session): TemplateResult {
  return html`
    <div class="right">
      <div class="upper">
        <lagline-dag .session=${session}></lagline-dag>
        ${splitter("inspector", "vertical", true)}
        <lagline-inspector .session=${session}></lagline-inspector>
      </div>
      ${splitter("timeline", "horizontal", true)}
      <lagline-timeline .session=${session}></lagline-timeline>
    </div>
  `;
}
