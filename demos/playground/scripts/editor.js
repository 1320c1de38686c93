// The code editor: CodeMirror, configured for Python.

import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import {
  defaultKeymap,
  history,
  historyKeymap,
  indentLess,
  indentMore,
  undo,
} from "@codemirror/commands";
import { python } from "@codemirror/lang-python";
import {
  bracketMatching,
  indentOnInput,
  indentUnit,
  syntaxHighlighting,
} from "@codemirror/language";
import { EditorState, StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";

const INDENT_WIDTH = 4;
const TAB_RELEASE_MS = 10_000;
const ARIA_LABEL = "Python code. Ctrl+Enter runs it. Escape and then Tab leaves the editor.";

const errorLineDecoration = Decoration.line({ class: "error-line" });
const setErrorDecorations = StateEffect.define();

/** The highlight on the line that raised an error. An edit removes it. */
const errorLineField = StateField.define({
  create: () => Decoration.none,
  update(decorations, transaction) {
    const effect = transaction.effects.find((candidate) => candidate.is(setErrorDecorations));
    if (effect) return effect.value;
    return transaction.docChanged ? Decoration.none : decorations;
  },
  provide: (field) => EditorView.decorations.from(field),
});

/** Indent the selected lines or, with no selection, insert spaces up to the next tab stop. */
function insertIndent(view) {
  const { empty, head } = view.state.selection.main;
  if (!empty) return indentMore(view);
  const column = head - view.state.doc.lineAt(head).from;
  const spaces = " ".repeat(INDENT_WIDTH - (column % INDENT_WIDTH));
  view.dispatch(view.state.replaceSelection(spaces), { scrollIntoView: true, userEvent: "input" });
  return true;
}

/** Let the next Tab leave the editor. CodeMirror does so itself only if no text is selected. */
function releaseTabKey(view) {
  view.setTabFocusMode(TAB_RELEASE_MS);
  return false; // so that Escape also clears the selection
}

export class Editor {
  #view;
  #extensions;

  /** Create the editor in `parent`. `onEdit` follows each change, and `onRun` is for Ctrl+Enter. */
  constructor(parent, { onEdit, onRun }) {
    const runCommand = () => {
      onRun();
      return true;
    };
    this.#extensions = [
      keymap.of([
        ...["Ctrl-Enter", "Cmd-Enter", "Shift-Enter"].map((key) => ({ key, run: runCommand })),
        { key: "Escape", run: releaseTabKey },
        { key: "Tab", run: insertIndent, shift: indentLess },
        ...closeBracketsKeymap,
        ...defaultKeymap,
        ...historyKeymap,
      ]),
      python(),
      syntaxHighlighting(classHighlighter),
      indentUnit.of(" ".repeat(INDENT_WIDTH)),
      indentOnInput(),
      closeBrackets(),
      bracketMatching(),
      history(),
      lineNumbers(),
      errorLineField,
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": ARIA_LABEL }),
      EditorView.updateListener.of((update) => update.docChanged && onEdit()),
    ];
    this.#view = new EditorView({ parent });
  }

  get code() {
    return this.#view.state.doc.toString();
  }

  /** Replace the code and clear the undo history. This does not call `onEdit`. */
  loadCode(code) {
    this.#view.setState(EditorState.create({ doc: code, extensions: this.#extensions }));
    this.#view.dispatch({ effects: EditorView.scrollIntoView(0) });
  }

  /** Highlight the line `lineNumber` and scroll to it. With null, remove the highlight. */
  markErrorLine(lineNumber) {
    if (lineNumber === null) {
      this.#view.dispatch({ effects: setErrorDecorations.of(Decoration.none) });
      return;
    }
    const { from } = this.#getLine(lineNumber);
    const decorations = Decoration.set(errorLineDecoration.range(from));
    this.#view.dispatch({
      effects: [setErrorDecorations.of(decorations), EditorView.scrollIntoView(from)],
    });
  }

  /** Focus the editor, with the cursor at the end of the line `lineNumber`. */
  focusLine(lineNumber) {
    this.#view.dispatch({
      selection: { anchor: this.#getLine(lineNumber).to },
      scrollIntoView: true,
    });
    this.#view.focus();
  }

  undo() {
    undo(this.#view);
  }

  /** Return the line `lineNumber`, or the last line if the code is shorter. */
  #getLine(lineNumber) {
    const { doc } = this.#view.state;
    return doc.line(Math.min(lineNumber, doc.lines));
  }
}
