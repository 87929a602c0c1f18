// The text editor itself. It is the largest part of the page's script, so it is loaded on demand.

import { acceptCompletion, autocompletion, closeBrackets, moveCompletionSelection } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { setDiagnostics, type Diagnostic } from "@codemirror/lint";
import { highlightSelectionMatches, openSearchPanel, search, searchKeymap } from "@codemirror/search";
import { Compartment, EditorState } from "@codemirror/state";
import {
  EditorView,
  highlightActiveLineGutter,
  keymap,
  lineNumbers,
  placeholder,
  type KeyBinding,
} from "@codemirror/view";
import type { CatalogEntry } from "lagline/worker";
import { sharedEnds, type Range } from "../../session/places.ts";
import { highlighting, language } from "./dialect.ts";

export interface Commands {
  edit(text: string): void;
  run(): void;
  restart(): void;
}

const theme = EditorView.theme({
  "&": { height: "100%", fontSize: "var(--text-2)" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.65" },
  ".cm-content": { padding: "var(--space-2) 0", caretColor: "var(--text)", outline: "none" },
  ".cm-gutters": { border: "none", background: "var(--surface)", color: "var(--muted)" },
  ".cm-lineNumbers .cm-gutterElement": { padding: "0 var(--space-2) 0 var(--space-3)" },
  ".cm-activeLineGutter": { background: "none" },
  "&.cm-focused .cm-activeLineGutter": { background: "var(--accent-wash)", color: "var(--accent)" },
  ".cm-placeholder": { color: "var(--muted)" },
  ".cm-selectionMatch, &.cm-focused .cm-matchingBracket": { background: "var(--hover)" },
  ".cm-searchMatch": { background: "var(--warn-wash)", outline: "1px solid var(--warn)" },
  ".cm-searchMatch.cm-searchMatch-selected": { background: "color-mix(in srgb, var(--warn) 35%, transparent)" },
  ".cm-panels": { zIndex: "1", background: "var(--canvas)", color: "inherit" },
  ".cm-panels.cm-panels-top": { borderBottom: "1px solid var(--line)" },
  ".cm-panel.cm-search": { padding: "var(--space-1) var(--space-5) var(--space-1) var(--space-3)" },
  ".cm-panel.cm-search label": { display: "inline-flex", alignItems: "center", fontSize: "var(--text-1)" },
  ".cm-panel.cm-search [name=close]": { top: "var(--space-1)", width: "24px", height: "24px", textAlign: "center" },
  ".cm-textfield, .cm-button, .cm-button:active": {
    height: "24px",
    padding: "0 var(--space-2)",
    border: "1px solid var(--outline)",
    borderRadius: "var(--radius)",
    background: "var(--surface)",
    fontSize: "var(--text-2)",
  },
  ".cm-tooltip": {
    maxWidth: "420px",
    overflow: "hidden",
    border: "1px solid var(--line)",
    borderRadius: "var(--radius)",
    background: "var(--surface)",
    boxShadow: "var(--shadow)",
  },
  ".cm-tooltip.cm-tooltip-autocomplete > ul": { fontFamily: "var(--mono)" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li": { padding: "var(--space-1) var(--space-2)" },
  ".cm-tooltip-autocomplete ul li[aria-selected]": { background: "var(--accent-wash)", color: "var(--text)" },
  ".cm-completionDetail": { color: "var(--muted)", fontStyle: "normal" },
  ".cm-diagnostic": { padding: "var(--space-2) var(--space-3)" },
  ".cm-lintRange": {
    backgroundImage: "none",
    paddingBottom: "0",
    textUnderlineOffset: "3px",
    textDecorationSkipInk: "none",
  },
  ".cm-lintRange-error": { textDecoration: "underline wavy var(--bad)", backgroundColor: "var(--bad-wash)" },
  ".cm-lintRange-info": { textDecoration: "underline dotted var(--warn)" },
});

export class CodeEditor {
  readonly #view: EditorView;
  readonly #language = new Compartment();
  #catalog: CatalogEntry[] = [];
  #text: string;

  constructor(parent: HTMLElement, text: string, commands: Commands) {
    const bind = (key: string, command: () => void): KeyBinding => ({ key, run: () => (command(), true) });
    const extensions = [
      keymap.of([
        bind("Mod-Enter", commands.run),
        bind("Mod-Shift-Enter", commands.restart),
        {
          key: "Tab",
          run: (view) => acceptCompletion(view) || (moveCompletionSelection(true)(view) && acceptCompletion(view)),
        },
        ...searchKeymap,
        ...defaultKeymap,
        ...historyKeymap,
      ]),
      lineNumbers(),
      highlightActiveLineGutter(),
      history(),
      bracketMatching(),
      closeBrackets(),
      highlightSelectionMatches(),
      search({ top: true }),
      // Enter starts a new line, unless the reader has moved into the list.
      autocompletion({ icons: false, selectOnOpen: false }),
      placeholder("Paste Snowflake SQL here."),
      // Only \n ends a line, so that offsets here are those of the text that the engine gets.
      EditorState.lineSeparator.of("\n"),
      EditorView.clipboardInputFilter.of((pasted) => pasted.replace(/\r\n?/g, "\n")),
      EditorView.contentAttributes.of({ "aria-label": "SQL script", tabindex: "0" }),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (docChanged) commands.edit((this.#text = state.doc.toString()));
      }),
      EditorView.lineWrapping,
      highlighting,
      theme,
      this.#language.of(language([])),
    ];
    this.#text = text;
    this.#view = new EditorView({ parent, root: parent.getRootNode() as ShadowRoot, doc: text, extensions });
  }

  /** A change from outside the editor replaces only what differs, so the cursor stays, and it can be undone. */
  show(text: string): void {
    const old = this.#text;
    if (text === old) return;
    const { before, after } = sharedEnds(text, old);
    this.#view.dispatch({
      changes: { from: before, to: old.length - after, insert: text.slice(before, text.length - after) },
      annotations: isolateHistory.of("full"),
    });
  }

  search(): void {
    openSearchPanel(this.#view);
  }

  complete(catalog: CatalogEntry[]): void {
    if (JSON.stringify(catalog) === JSON.stringify(this.#catalog)) return;
    this.#catalog = catalog;
    this.#view.dispatch({ effects: this.#language.reconfigure(language(catalog)) });
  }

  mark(diagnostics: Diagnostic[]): void {
    this.#view.dispatch(setDiagnostics(this.#view.state, diagnostics));
  }

  reveal({ from, to, select }: Range & { select?: boolean }): void {
    this.#view.dispatch({ selection: { anchor: from, head: select ? to : from }, scrollIntoView: select });
    if (select) this.#view.focus();
    this.#view.scrollDOM.scrollTop = this.#view.lineBlockAt(from).top - this.#view.scrollDOM.clientHeight / 4;
  }

  get selection(): Range {
    return this.#view.state.selection.main;
  }
}
