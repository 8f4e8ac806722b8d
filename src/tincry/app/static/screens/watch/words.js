// Times, loads, alerts and the state of a watch, as people read them.

import { duration, figure, fileName } from "kit/html.js";

// The file is called quiet, and the watch busy, after so many seconds.
const QUIET_S = 10;
const BUSY_S = 5;
const BEHIND_S = 1;

export function clock(seconds) {
  const [whole, two] = [Math.floor(Math.abs(seconds)), (number) => String(number).padStart(2, "0")];
  const minutes = whole < 3600 ? Math.floor(whole / 60) : `${Math.floor(whole / 3600)}:${two(Math.floor(whole / 60) % 60)}`;
  return `${seconds < 0 ? "−" : ""}${minutes}:${two(whole % 60)}`;
}

// The factor from SI, and the unit, that suit this load's course.
export function unitOf(load) {
  if (load.of === "stress_pa") return [1e-6, "MPa"];
  return Math.max(...load.high, ...load.low.map(Math.abs)) < 1000 ? [1, "N"] : [1e-3, "kN"];
}

const past = (name, side) => (alert) => ["bad", `${name} ${figure(alert.value, 3)}, ${side} your limit of ${figure(alert.limit)}`];
const ALERTS = {
  stage: (alert) => [alert.before ? "warn" : "", `Stage: ${alert.stage}`],
  hit_rate: past("Hits a second:", "above"),
  b_value: past("b-value", "below"),
  historic_index: past("Historic index", "above"),
  severity: past("Severity", "above"),
  behind: (alert) => ["warn", `tincry fell ${duration(alert.seconds)} behind the test`],
  "caught up": () => ["good", "tincry has caught up"],
  "no waveforms": () => ["warn", "The waveforms did not come, so the hits are analysed without"],
  unreadable: (alert) => ["warn", `${fileName(alert.source)} could not be read`],
  location: () => ["warn", "The places are in doubt"],
};

// Its kind, and its text.
export const wordsOf = (alert) => ALERTS[alert.alert]?.(alert) ?? ["warn", alert.alert];

// Newest first. A value that hovers at its limit would push all else out of sight, so its alerts in a row become one.
export function merged(alerts) {
  const rows = [];
  for (const alert of alerts) {
    const last = rows.at(-1);
    if (Number.isFinite(alert.limit) && last?.alert === alert.alert) Object.assign(last, { times: last.times + 1, since_s: alert.time_s });
    else rows.push({ ...alert, times: 1 });
  }
  return rows;
}

// Its kind, its text, and perhaps what to do.
export function stateOf(entry, board) {
  if (entry.state === "failed") return ["bad", "Ended with a fault"];
  if (entry.state === "interrupted") return ["warn", "Not watching: tincry was closed"];
  if (entry.state !== "running") return ["off", "Stopped"];
  if (entry.label === "Stopping") return ["warn", "Stopping, and writing the report…"];
  const pulse = board?.pulse;
  if (!pulse || pulse.busy_s > entry.seconds) return ["warn", "Starting…"];
  if (pulse.busy_s > BUSY_S) return ["warn", `tincry has been working on new hits for ${duration(pulse.busy_s)}`];
  if (pulse.backlog_s > BEHIND_S) return ["warn", `${duration(pulse.backlog_s)} behind the test`];
  if (board.faults.length) return ["bad", "A file cannot be read"];
  if (pulse.quiet_s > QUIET_S) return ["warn", `The file has been quiet for ${duration(pulse.quiet_s)}`, "If the test is over, stop to get its report."];
  return ["good", "Keeping up"];
}
