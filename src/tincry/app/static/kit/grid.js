// A table that behaves like a spreadsheet. Tabulator draws it and keeps the selection; the values, and so undo, are kept here.

import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { TabulatorFull } from "tabulator";
import { blockOf, numberOf, shown, textOf } from "kit/cells.js";
import { html, stylesheet } from "kit/html.js";
import { toast } from "kit/parts.js";

await Promise.all([stylesheet("../vendor/tabulator.css", import.meta.url), stylesheet("./grid.css", import.meta.url)]);

const MOST_ROWS = 5000;
const STEPS = { Enter: [1, 0], Tab: [0, 1], ArrowDown: [1, 0], ArrowUp: [-1, 0], ArrowRight: [0, 1], ArrowLeft: [0, -1] };
// Marks what a blank cell shows in grey.
const HINT = "\0";
const KEYS = "Arrow keys move. Type to fill a cell, or press F2. Tab leaves the table at the end of a row, or after Escape.";

const span = (text, className = "") => Object.assign(document.createElement("span"), { textContent: text, className });
const within = (value, count) => Math.max(0, Math.min(value, count - 1));
// A column's name is the user's text, which Tabulator would split at dots.
const fieldOf = (index) => `c${index}`;
const contentOf = (columns, rows) => JSON.stringify([columns.map(({ name }) => name), rows.map((row) => columns.map(({ name }) => shown(row[name])))]);

class Sheet {
  rows = [];
  undone = [];
  past = [];
  // What was reported, and may come back as `rows` after the user has typed more.
  reported = [];

  constructor(node, props) {
    this.props = props;
    this.table = new TabulatorFull(node, {
      height: "100%",
      layout: "fitDataFill",
      selectableRange: 1,
      selectableRangeColumns: true,
      selectableRangeAutoFocus: false,
      editTriggerEvent: "dblclick",
      keybindings: { navNext: false, navPrev: false, scrollToStart: false, scrollToEnd: false, scrollPageUp: false, scrollPageDown: false },
      columnDefaults: { headerSort: false, resizable: "header", minWidth: 64, maxInitialWidth: 260 },
    });
    this.table.on("tableBuilt", () => this.start(node));
    for (const event of ["rangeAdded", "rangeChanged"]) this.table.on(event, () => this.reportPick());
  }

  start(node) {
    this.holder = node.querySelector(".tabulator-tableholder");
    this.holder.setAttribute("aria-label", `${this.props.label}. ${KEYS}`);
    node.querySelector(".tabulator-header").tabIndex = -1;
    this.table.on("headerClick", () => this.holder.focus());
    this.take(this.props);
  }

  get columns() {
    return this.props.columns;
  }

  get selection() {
    const [range] = this.table.getRanges();
    const edges = range ? [range.getTopEdge(), range.getLeftEdge(), range.getBottomEdge(), range.getRightEdge()] : [0, 0, 0, 0];
    return { top: edges[0], left: edges[1], bottom: edges[2], right: edges[3] };
  }

  // New properties. They wait while a cell is being typed in.
  take(props) {
    this.props = props;
    if (!this.holder || this.input) return;
    const given = contentOf(props.columns, props.rows);
    const echo = this.reported.indexOf(given);
    if (given !== this.given) this.reported = echo < 0 ? [] : this.reported.slice(echo + 1);
    this.given = given;
    if (!this.reported.length) {
      if (props.rows.length !== this.rows.length) this.past = this.undone = [];
      else if (given !== contentOf(props.columns, this.rows) && echo < 0) this.past = [...this.past, this.rows];
      this.rows = props.rows;
    }
    this.draw();
  }

  definitionOf({ title, name, isNumber, isFixed, width }, index) {
    const formatter = (cell) => {
      const text = shown(cell.getValue());
      cell.getElement().tabIndex = -1;
      if (text.startsWith(HINT)) return span(text.slice(1), "hint");
      return span(text, isNumber && typeof numberOf(text) === "string" ? "wrong" : "");
    };
    const editor = isFixed ? undefined : (cell, onRendered, _, cancel) => this.editor(cell, index, onRendered, cancel);
    const look = { hozAlign: isNumber ? "right" : "left", cssClass: isFixed ? "fixed" : undefined, minWidth: width ?? (isNumber ? 64 : 96) };
    return { field: fieldOf(index), titleFormatter: () => span(title ?? name), formatter, editor, ...look };
  }

  draw() {
    const lines = [...this.rows, ...(this.props.grows ? [{}] : [])];
    const textAt = ({ name, hints }, id) => shown(lines[id][name]) || (hints?.[id] ? HINT + hints[id] : "");
    const data = lines.map((_, id) => ({ id, ...Object.fromEntries(this.columns.map((column, index) => [fieldOf(index), textAt(column, id)])) }));
    const shape = JSON.stringify([this.columns.map(({ hints, ...look }) => look), data.length]);
    if (shape === this.shape) return this.table.getRows().forEach((row, id) => JSON.stringify(row.getData()) === JSON.stringify(data[id]) || row.update(data[id]));
    const { top, left } = this.shape ? this.selection : { top: 0, left: this.columns.findIndex((each) => !each.isFixed) };
    const hadFocus = this.table.element.contains(document.activeElement);
    [this.shape, this.isDrawing, this.cursor] = [shape, true, [top, left]];
    this.table.setColumns(this.columns.map((each, index) => this.definitionOf(each, index)));
    this.table.replaceData(data).then(() => {
      this.select(...this.cursor);
      if (hadFocus) this.holder.focus();
      setTimeout(() => (this.isDrawing = false));
    });
  }

  cellAt(row, column) {
    const rows = this.table.getRows();
    return rows[within(row, rows.length)]?.getCells()[within(column, this.columns.length)];
  }

  select(row, column, lastRow = row, lastColumn = column) {
    const [cell, [range]] = [this.cellAt(row, column), this.table.getRanges()];
    this.cursor = [row, column];
    if (!cell || !range) return;
    range.setBounds(cell, this.cellAt(lastRow, lastColumn));
    if (this.isDrawing && !row) return;
    if (cell.getElement().isConnected) cell.getElement().scrollIntoView({ block: "nearest", inline: "nearest" });
    else cell.getRow().scrollTo("center");
  }

  reportPick() {
    const { top, left } = this.selection;
    if (!this.isDrawing && top < this.rows.length) this.props.onPick?.(top, left);
  }

  report(rows) {
    this.rows = rows;
    this.reported.push(contentOf(this.columns, rows));
    this.draw();
    this.props.onChange?.(rows, this.columns);
  }

  // A block that is smaller than the selection is repeated to fill it.
  write(block, { top, left, bottom, right } = this.selection) {
    const width = block.reduce((most, line) => Math.max(most, line.length), 0);
    const isRepeated = block.length === 1 || (width === 1 && bottom - top + 1 === block.length);
    const wanted = Math.max(top + block.length, isRepeated ? Math.min(bottom + 1, this.rows.length) : 0);
    const [lastRow, lastColumn] = [Math.min(wanted, this.props.grows ? MOST_ROWS : this.rows.length), isRepeated && width === 1 ? right + 1 : left + width];
    const rows = this.rows.map((row) => ({ ...row }));
    for (let row = top; row < lastRow; row++) {
      rows[row] ??= Object.fromEntries(this.columns.map(({ name, isNumber }) => [name, isNumber ? null : ""]));
      this.columns.slice(left, lastColumn).forEach(({ name, isNumber, isFixed }, offset) => {
        const text = block[(row - top) % block.length][offset % width] ?? "";
        if (!isFixed) rows[row][name] = isNumber ? numberOf(text) : text;
      });
    }
    while (this.props.grows && rows.length && this.columns.every(({ name }) => !shown(rows.at(-1)[name]))) rows.pop();
    if (contentOf(this.columns, rows) === contentOf(this.columns, this.rows)) return;
    [this.past, this.undone] = [[...this.past, this.rows], []];
    this.report(rows);
  }

  retrace(from, to) {
    if (!this[from].length) return;
    const rows = this[from].at(-1);
    [this[from], this[to]] = [this[from].slice(0, -1), [...this[to], this.rows]];
    this.report(rows);
  }

  editor(cell, left, onRendered, close) {
    const [top, isTyped] = [cell.getData().id, this.isTyped];
    const input = (this.input = Object.assign(document.createElement("input"), { value: isTyped ? "" : shown(this.rows[top]?.[this.columns[left].name]), ariaLabel: this.columns[left].title }));
    const finish = (isKept, next) => {
      if (this.input !== input) return;
      this.input = null;
      close();
      next?.focus();
      if (isKept) this.write([[input.value.trim()]], { top, left, bottom: top, right: left });
      else this.take(this.props);
    };
    input.onblur = ({ relatedTarget }) => finish(true, relatedTarget);
    input.onkeydown = (event) => {
      event.stopImmediatePropagation();
      if (event.isComposing || !(["Enter", "Tab", "Escape"].includes(event.key) || (isTyped && event.key in STEPS))) return;
      event.preventDefault();
      finish(event.key !== "Escape");
      if (event.key !== "Escape") this.step(event, top, left);
    };
    onRendered(() => input.focus());
    return input;
  }

  // As in Excel, Enter after some Tabs goes back to the column where they began.
  step({ key, shiftKey }, top, left) {
    const [down, right] = STEPS[key].map((each) => (shiftKey && !key.startsWith("Arrow") ? -each : each));
    const column = key === "Enter" && this.tabbed?.top === top && this.tabbed.to === left ? this.tabbed.from : left + right;
    this.tabbed = key === "Tab" ? { top, from: this.tabbed?.top === top && this.tabbed.to === left ? this.tabbed.from : left, to: within(column, this.columns.length) } : null;
    this.select(top + down, column);
  }

  edit(isTyped) {
    const { top, left } = this.selection;
    if (this.columns[left].isFixed) return;
    this.isTyped = isTyped;
    this.cellAt(top, left)?.edit();
    this.isTyped = false;
  }

  // What a key does outside a cell's editor, if Tabulator does not do it.
  actionOf(event) {
    const { top, left } = this.selection;
    if ((event.ctrlKey && !event.altKey) || event.metaKey) {
      const redo = () => this.retrace("undone", "past");
      const all = () => this.select(0, 0, Infinity, Infinity);
      return { z: event.shiftKey ? redo : () => this.retrace("past", "undone"), y: redo, a: all }[event.key.toLowerCase()];
    }
    const staysInside = !this.isLeaving && left !== (event.shiftKey ? 0 : this.columns.length - 1);
    return {
      Tab: staysInside && (() => this.step(event, top, left)),
      Enter: () => this.step(event, top, left),
      F2: () => this.edit(false),
      Delete: () => this.write([[""]]),
      Backspace: () => this.write([[""]]),
      Home: () => this.select(top, 0),
      End: () => this.select(top, Infinity),
      PageUp: () => this.select(top - 15, left),
      PageDown: () => this.select(top + 15, left),
    }[event.key];
  }

  onKey(event) {
    if (this.input) return;
    const action = this.actionOf(event);
    if (event.key !== "Shift") this.isLeaving = event.key === "Escape";
    // The key then lands in the editor. AltGr counts as Ctrl and Alt.
    if (!action && ([...event.key].length === 1 || event.key === "Dead") && event.ctrlKey === event.altKey && !event.metaKey) this.edit(true);
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    action();
  }

  onClipboard(event) {
    if (this.input || !this.table.element.contains(document.activeElement)) return;
    event.preventDefault();
    const { top, left, bottom, right } = this.selection;
    if (event.type === "paste") {
      const text = event.clipboardData.getData("text/plain");
      if (text) this.paste(text, this.selection);
      return;
    }
    event.clipboardData.setData("text/plain", textOf(this.rows.slice(top, bottom + 1).map((row) => this.columns.slice(left, right + 1).map(({ name }) => row[name]))));
    if (event.type === "cut") this.write([[""]]);
  }

  async paste(text, selection) {
    const block = blockOf(text);
    if (this.props.onPaste && (await this.props.onPaste(text, block, selection))) return;
    const room = [(this.props.grows ? MOST_ROWS : this.rows.length) - selection.top, this.columns.length - selection.left];
    if (block.length > room[0] || block[0].length > room[1]) toast("The block is larger than the table from that cell on. What did not fit was left out.", "warn");
    this.write(block, selection);
  }
}

// It fills a `.stack` or a `.screen`. A column has `name`, `title`, `isNumber`, `isFixed`, a least `width`, and `hints`, by row, that its blank cells show.
// `onChange(rows, columns)` gives new rows, in which a cell of a column of numbers is a number, null if blank, or else the text that is no number.
// `onPick(row, column)` gives the indices of the selection. `onPaste(text, block, selection)` gives true, or a promise of it, if it has dealt with a paste.
export function Grid(props) {
  const [node, sheet] = [useRef(), useRef()];
  useEffect(() => {
    sheet.current = new Sheet(node.current, props);
    const listening = new AbortController();
    for (const type of ["copy", "cut", "paste"]) document.addEventListener(type, (event) => sheet.current.onClipboard(event), { signal: listening.signal });
    node.current.addEventListener("keydown", (event) => sheet.current.onKey(event), { signal: listening.signal, capture: true });
    return () => (listening.abort(), sheet.current.table.destroy());
  }, []);
  useLayoutEffect(() => sheet.current?.take(props));
  return html`<div class="grid" role="group" aria-label=${props.label}><div ref=${node}></div></div>`;
}
