// Styles that every component shares: text, buttons, fields, bars, tabs and tables.

import { css } from "lit";

export const controls = css`
  * {
    box-sizing: border-box;
    scrollbar-width: thin;
    scrollbar-color: var(--outline) transparent;
  }
  [hidden] {
    display: none !important;
  }
  :focus-visible {
    outline: 2px solid var(--accent);
    outline-offset: -1px;
  }
  h1,
  h2,
  h3,
  p,
  pre,
  dl,
  dd,
  ol,
  ul {
    margin: 0;
    padding: 0;
  }
  ol,
  ul {
    list-style: none;
  }
  h2,
  h3 {
    font-size: var(--text-2);
    font-weight: 600;
  }
  code,
  pre,
  .mono {
    font-family: var(--mono);
    font-size: var(--text-2);
    font-variant-ligatures: none;
  }
  pre {
    padding: var(--space-2) var(--space-3);
    border-radius: var(--radius);
    background: var(--canvas);
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }
  .icon {
    flex: none;
  }

  .tone-plain {
    --tone: var(--muted);
    --wash: var(--hover);
  }
  .tone-accent {
    --tone: var(--accent);
    --wash: var(--accent-wash);
  }
  .tone-good {
    --tone: var(--good);
    --wash: var(--good-wash);
  }
  .tone-warn {
    --tone: var(--warn);
    --wash: var(--warn-wash);
  }
  .tone-bad {
    --tone: var(--bad);
    --wash: var(--bad-wash);
  }
  .toned {
    color: var(--tone);
  }
  .muted {
    color: var(--muted);
  }
  .small {
    font-size: var(--text-2);
  }
  .figure {
    font-variant-numeric: tabular-nums;
    white-space: nowrap;
  }
  .clip {
    min-width: 0;
    overflow: hidden;
    text-overflow: ellipsis;
    white-space: nowrap;
  }
  .unseen {
    position: absolute;
    width: 1px;
    height: 1px;
    overflow: hidden;
    clip-path: inset(50%);
  }

  .row {
    display: flex;
    align-items: center;
    gap: var(--space-2);
  }
  .wrap {
    flex-wrap: wrap;
  }
  .stack {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    align-content: start;
    gap: var(--space-3);
  }
  .stack.tight {
    gap: var(--space-1);
  }
  .labelled {
    display: grid;
    grid-template-columns: minmax(96px, 1fr) 2fr;
    align-items: center;
    gap: var(--space-2);
  }
  .padded {
    padding: var(--space-3);
  }
  .push {
    margin-left: auto;
  }
  .scroll {
    position: relative;
    flex: 1;
    min-height: 0;
    overflow: auto;
  }
  .empty {
    margin: auto;
    max-width: 44ch;
    padding: var(--space-5);
    color: var(--muted);
    text-align: center;
  }
  .bar {
    display: flex;
    flex: none;
    align-items: center;
    gap: var(--space-2);
    min-height: var(--bar);
    padding: 0 var(--space-3);
    border-bottom: 1px solid var(--line);
    background: var(--surface);
  }
  .bar.below {
    border-top: 1px solid var(--line);
    border-bottom: 0;
  }

  button,
  select,
  input,
  textarea {
    color: inherit;
    font: inherit;
  }
  button {
    padding: 0;
    border: 0;
    background: none;
    text-align: left;
    cursor: pointer;
  }
  .button,
  select,
  .field {
    height: var(--control);
    padding: 0 var(--space-2);
    border: 1px solid var(--outline);
    border-radius: var(--radius);
    background: var(--surface);
    font-size: var(--text-2);
  }
  .button {
    display: inline-flex;
    flex: none;
    align-items: center;
    justify-content: center;
    gap: var(--space-1);
    min-width: var(--control);
    font-weight: 500;
    white-space: nowrap;
  }
  .button:hover {
    background: var(--hover);
  }
  .button.quiet {
    border-color: transparent;
    color: var(--muted);
  }
  .button.quiet:not(:hover) {
    background: none;
  }
  .button.square {
    padding: 0;
  }
  .button.primary {
    border-color: transparent;
    background: var(--accent);
    color: var(--surface);
  }
  .button.primary:hover {
    background: color-mix(in srgb, var(--accent) 85%, var(--text));
  }
  button:disabled {
    opacity: 0.45;
    cursor: default;
  }
  select {
    padding-right: var(--space-5);
    appearance: none;
    cursor: pointer;
    background:
      linear-gradient(45deg, transparent 50%, var(--muted) 50%) right 13px center / 4px 4px no-repeat,
      linear-gradient(-45deg, transparent 50%, var(--muted) 50%) right 9px center / 4px 4px no-repeat var(--surface);
  }
  .field {
    min-width: 0;
  }
  textarea.field {
    height: auto;
    padding: var(--space-2);
    resize: vertical;
  }
  ::placeholder {
    color: var(--muted);
  }
  .link {
    color: var(--accent);
  }
  .link:hover {
    text-decoration: underline;
  }

  .badge {
    display: inline-flex;
    flex: none;
    align-items: center;
    gap: var(--space-1);
    padding: 1px var(--space-2);
    border-radius: 1em;
    background: var(--wash);
    color: var(--tone);
    font-size: var(--text-1);
    font-weight: 600;
    white-space: nowrap;
  }
  .callout {
    display: flex;
    align-items: start;
    gap: var(--space-2);
    padding: var(--space-2) var(--space-3);
    border-radius: var(--radius);
    background: var(--wash);
    font-size: var(--text-2);
    overflow-wrap: anywhere;
  }
  .callout > .icon {
    margin-top: 2px;
    color: var(--tone);
  }
  .callout > div {
    flex: 1;
    justify-items: start;
    white-space: pre-line;
  }

  .verdict .callout > div {
    gap: var(--space-2);
    white-space: normal;
  }
  .verdict .button {
    height: auto;
    min-height: var(--control);
    max-width: 100%;
    white-space: normal;
  }

  [role="tablist"] {
    display: flex;
    align-self: stretch;
    gap: var(--space-4);
  }
  [role="tab"] {
    display: flex;
    align-items: center;
    gap: var(--space-1);
    color: var(--muted);
    font-size: var(--text-2);
    font-weight: 500;
  }
  [role="tab"]:hover {
    color: var(--text);
  }
  [role="tab"][aria-selected="true"] {
    color: var(--text);
    box-shadow: inset 0 -2px var(--text);
  }
  [role="tabpanel"] {
    display: flex;
    flex-direction: column;
  }

  table {
    width: 100%;
    border-collapse: collapse;
    font-size: var(--text-2);
  }
  th,
  td {
    padding: var(--space-1) var(--space-3);
    border-bottom: 1px solid var(--line);
    text-align: left;
  }
  th {
    color: var(--muted);
    font-size: var(--text-1);
    font-weight: 500;
    white-space: nowrap;
  }
  :is(th, td).number {
    text-align: right;
    font-variant-numeric: tabular-nums;
    white-space: nowrap;
  }

  @media (prefers-reduced-motion: reduce) {
    * {
      animation: none !important;
      transition: none !important;
    }
  }
`;
