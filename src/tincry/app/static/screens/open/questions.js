// A form for each setting that a reader may ask for.

import { useState } from "preact/hooks";
import { figure, fileName, html } from "kit/html.js";
import { Dialog, Field } from "kit/parts.js";
import { change, settingOf, tell } from "kit/state.js";
import { Columns } from "./columns.js";
import { Form, answer, earlier, filesOf } from "./form.js";
import { Parametrics } from "./parametrics.js";

const RATES = { MHz: 1e6, kHz: 1e3, Hz: 1 };
const RAW_TYPES = { int16: "16-bit integers", int8: "8-bit integers", int32: "32-bit integers", float32: "32-bit floats", float64: "64-bit floats" };
const given = (question, key) => earlier(question, key) ?? (settingOf(key) === "auto" ? undefined : settingOf(key));
const rateOf = ({ rate, rateUnit }) => Number((rate * RATES[rateUnit]).toPrecision(12));

const NumberField = ({ label, value, ...more }) => html`<${Field} label=${label}><input type="number" step="any" required defaultValue=${value} ...${more} /><//>`;

function RateFields({ question }) {
  const rate = given(question, "read.rate_hz");
  const unit = Object.keys(RATES).find((each) => rate >= RATES[each]) ?? "MHz";
  return html`<${NumberField} label="Sampling rate" name="rate" min="1e-6" value=${rate && rate / RATES[unit]} />
    <${Field} label="Unit"><select name="rateUnit">${Object.keys(RATES).map((each) => html`<option defaultSelected=${each === unit}>${each}</option>`)}</select><//>`;
}

function Rate({ question }) {
  const text = `No rate is stated in ${filesOf(question)}, so the samples cannot be used yet. Your instrument's set-up has it, often as MSPS, which is MHz.`;
  const save = (values) => answer(question, { "read.rate_hz": rateOf(values) });
  return html`<${Form} question=${question} title="How fast was the signal sampled?" text=${text} save=${save} isOpen><div class="row"><${RateFields} question=${question} /></div><//>`;
}

function Gain({ question }) {
  const text = `No gain is stated in ${filesOf(question)}. Without it, hits can be compared with each other, but their dB are not those at the sensor.
    Samples that are stored as bare integers stay relative even with it.`;
  return html`<${Form} question=${question} title="What was the preamplifier's gain?" text=${text} save=${({ gain }) => answer(question, { "read.gain_db": Number(gain) })}>
    <div class="row"><${NumberField} label="Gain (dB)" name="gain" min="-200" max="200" value=${earlier(question, "read.gain_db")} /></div>
  <//>`;
}

function FullScale({ question }) {
  const text = `The samples of ${filesOf(question)} are counts of the converter. Its range and the preamplifier's gain make volts at the sensor of them.`;
  const save = ({ range, gain }) => answer(question, { "read.raw_full_scale_v": Number(range), "read.gain_db": Number(gain) });
  return html`<${Form} question=${question} title="What was the input range?" text=${text} save=${save}>
    <div class="row">
      <${NumberField} label="Full scale (± V)" name="range" min="1e-9" value=${earlier(question, "read.raw_full_scale_v")} />
      <${NumberField} label="Gain (dB)" name="gain" min="-200" max="200" value=${given(question, "read.gain_db")} />
    </div>
  <//>`;
}

function RawSamples({ question }) {
  const [length, setLength] = useState("");
  const text = `Nothing in ${filesOf(question)} says what it holds. If it is bare samples from an acquisition card, describe them as the card was set.`;
  const save = (values) => answer(question, { "read.raw_type": values.type, "read.raw_channels": Number(values.channels), "read.rate_hz": rateOf(values) });
  function showLength({ target }) {
    const values = Object.fromEntries(new FormData(target.form));
    const seconds = question.form.bytes / (values.type.match(/\d+/)[0] / 8) / values.channels / rateOf(values);
    setLength(Number.isFinite(seconds) ? `${fileName(question.files[0])} would then last ${figure(seconds)} s.` : "");
  }
  const type = ([name, title]) => html`<option value=${name} defaultSelected=${name === earlier(question, "read.raw_type")}>${title}</option>`;
  return html`<${Form} question=${question} title="How are the samples stored?" text=${text} save=${save}>
    <div class="row" onInput=${showLength}>
      <${Field} label="Type of sample"><select name="type">${Object.entries(RAW_TYPES).map(type)}</select><//>
      <${NumberField} label="Channels" name="channels" min="1" max="256" step="1" value=${given(question, "read.raw_channels")} />
      <${RateFields} question=${question} />
    </div>
    <p role="status">${length}</p>
  <//>`;
}

function Encoding({ question }) {
  const text = `${filesOf(question)}: the letters are in an old code page, which a file does not name. Choose the one in which its text reads right.`;
  const choice = ({ name, title, lines }) => html`<label>
    <input type="radio" name="encoding" value=${name} required defaultChecked=${name === earlier(question, "read.encoding")} /><b>${title}</b><code>${lines.join("\n")}</code>
  </label>`;
  return html`<${Form} question=${question} title="Which of these reads right?" text=${text} save=${({ encoding }) => answer(question, { "read.encoding": encoding })}>
    <div class="choices">${question.form.encodings.map(choice)}</div>
  <//>`;
}

function Arrays({ question }) {
  const before = earlier(question, "read.variable")?.split(",") ?? [];
  const text = `There are several arrays in ${filesOf(question)}. Tick the one with the AE samples, or one for each channel.`;
  const save = (ticked) => (Object.keys(ticked).length ? answer(question, { "read.variable": Object.keys(ticked).join(",") }) : Promise.reject(new Error("Tick an array first.")));
  const choice = ([name, shape]) => html`<label><input type="checkbox" name=${name} defaultChecked=${before.includes(name)} /><b>${name}</b><span class="soft">${shape}</span></label>`;
  return html`<${Form} question=${question} title="Which array holds the signal?" text=${text} save=${save}>
    <div class="choices">${Object.entries(question.form.choices).map(choice)}</div>
  <//>`;
}

function LoadFile({ question, survey }) {
  const [isTable, setTable] = useState(false);
  const { otherwise } = question.form;
  if (isTable) return html`<${Columns} question=${{ ...otherwise, onDone: question.onDone }} />`;
  return html`<${LoadCurve} question=${question} recordings=${survey.recordings} />
    ${otherwise && html`<button class="plain" onClick=${() => setTable(true)}>No, each of its rows is a hit…</button>`}`;
}

function LoadCurve({ question, recordings }) {
  const [file] = question.files;
  const title = `${fileName(file)} looks like a load curve`;
  const leave = () => tell("inputs/edit", { removed: [file] });
  if (recordings.length === 1) {
    const save = () => change({ "load.file": file }).then(leave);
    return html`<${Form} question=${question} title=${title} text=${`Does it belong to ${recordings[0].name}?`} save=${save} action="Yes, use it as the load" />`;
  }
  if (!recordings.length) return html`<h3>${title}</h3><p class="soft">Add the AE recording that it belongs to.</p>`;
  const save = ({ source }) => tell("load/set_file", { source, path: file }).then(leave);
  const text = "A curve is found by itself only if it is named like its recording.";
  return html`<${Form} question=${question} title=${title} text=${text} save=${save} action="Use it as the load">
    <div class="row"><${Field} label="It belongs to">
      <select name="source" required><option value="">Which recording?</option>${recordings.map(({ name }) => html`<option value=${name}>${name}</option>`)}</select>
    <//></div>
  <//>`;
}

function Rejected({ question }) {
  const [filter] = Object.keys(question.form.choices);
  const both = settingOf("select.filter") ? `(${settingOf("select.filter")}) and ${filter}` : filter;
  const text = `Events are marked as rejected in ${filesOf(question)}. They are analysed unless you leave them out.`;
  return html`<${Form} question=${question} title="Leave out the rejected events?" text=${text} save=${() => change({ "select.filter": both })} action="Leave them out" />`;
}

const FORMS = {
  "read.columns": Columns,
  "read.rate_hz": Rate,
  "read.gain_db": Gain,
  "read.raw_full_scale_v": FullScale,
  "read.raw_type": RawSamples,
  "read.encoding": Encoding,
  "read.variable": Arrays,
  "load.parametrics": Parametrics,
  "load.file": LoadFile,
  "select.filter": Rejected,
};

export const Question = ({ question, survey }) => html`<${FORMS[question.setting]} question=${question} survey=${survey} />`;

export const QuestionDialog = ({ question, survey, onClose }) =>
  html`<${Dialog} title=${fileName(question.files[0])} width=${980} onClose=${onClose}>
    <div class="question"><${Question} question=${{ ...question, onDone: onClose }} survey=${survey} /></div>
  <//>`;
