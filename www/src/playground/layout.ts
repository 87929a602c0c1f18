// The playground's layout: five panes that fill a desktop's window, and one column on anything narrower.

import { css } from "lit";

export const layout = css`
  :host {
    display: flex;
    flex-direction: column;
    height: 100dvh;
    background: var(--surface);
  }
  header.bar {
    gap: var(--space-3);
    min-height: 52px;
  }
  header > .row {
    flex: 1 1 0;
  }
  header .end {
    min-width: max-content;
    justify-content: end;
  }
  header .start {
    min-width: 0;
  }
  h1 {
    flex: none;
    margin-right: var(--space-1);
    font-size: var(--text-4);
    font-weight: 650;
    letter-spacing: -0.01em;
  }
  h1 path {
    fill: none;
    stroke: var(--good);
    stroke-width: 2;
    stroke-linecap: round;
    stroke-linejoin: round;
  }
  h1 .target {
    stroke: var(--muted);
    stroke-width: 1.5;
    stroke-dasharray: 2 3.5;
  }
  .unsaved .callout {
    border-bottom: 1px solid var(--line);
    border-radius: 0;
  }
  .unsaved .callout > div {
    white-space: normal;
  }
  .credits strong {
    font-weight: 600;
  }
  lagline-dialog.wide {
    --dialog-width: 800px;
  }

  main {
    position: relative;
    flex: 1;
    min-height: 0;
  }
  main,
  .upper {
    display: flex;
  }
  .left,
  .right {
    display: flex;
    flex-direction: column;
    min-width: 0;
  }
  .left {
    flex: 0 0 var(--editor-size, clamp(360px, 29%, 620px));
  }
  .right,
  .upper,
  lagline-dag,
  lagline-editor {
    flex: 1;
    min-height: 0;
  }
  lagline-lesson {
    flex: 0 1 var(--lesson-size, 42%);
  }
  lagline-editor {
    min-height: 120px;
  }
  lagline-results {
    flex: 0 0 var(--results-size, clamp(22%, var(--wanted, 0px), 38%));
  }
  lagline-inspector {
    flex: 0 0 var(--inspector-size, clamp(328px, 38%, 560px));
  }
  lagline-timeline {
    flex: 0 0 var(--timeline-size, 42%);
  }

  @media (max-width: 1279px) {
    .credits .muted {
      display: none;
    }
  }

  @media (max-width: 1099px) {
    :host {
      height: auto;
      padding-bottom: 56px;
    }
    header .end {
      flex: none;
    }
    lagline-clock-bar {
      position: fixed;
      z-index: 3;
      inset: auto 0 0;
      justify-content: center;
      height: 56px;
      padding: 0 var(--space-3);
      border-top: 1px solid var(--line);
    }
    lagline-status {
      position: fixed;
    }
    .unsaved {
      position: sticky;
      z-index: 4;
      top: 0;
    }
    main {
      flex-direction: column;
      gap: var(--space-2);
      background: var(--canvas);
    }
    .left,
    .right,
    .upper {
      display: contents;
    }
    lagline-splitter {
      display: none;
    }
    main :is(lagline-lesson, lagline-dag, lagline-timeline, lagline-inspector, lagline-editor, lagline-results) {
      flex: none;
      height: 420px;
      box-shadow: 0 0 0 1px var(--line);
    }
    main lagline-dag {
      order: -3;
    }
    main lagline-needs {
      order: 1;
      max-height: none;
      scroll-margin-block: var(--space-2) 64px;
    }
    main lagline-timeline {
      order: -2;
    }
    main lagline-lesson {
      order: -1;
      height: auto;
    }
    main lagline-editor {
      order: 1;
    }
    main lagline-results {
      order: 1;
      height: 300px;
    }
  }

  @media (max-width: 719px) {
    header.bar {
      flex-wrap: wrap;
      gap: var(--space-2);
      padding-block: var(--space-2);
    }
    header > .start {
      display: contents;
    }
    header .end {
      flex: 1 0 auto;
      gap: var(--space-1);
    }
    lagline-file-bar {
      flex: 1 1 100%;
      order: 1;
    }
  }

  /* The mark alone leaves room for the buttons beside it. */
  @media (max-width: 479px) {
    h1.row {
      gap: 0;
      margin: 0;
      font-size: 0;
    }
  }
`;
