// Asking what the layout makes of the events.

import { useState } from "preact/hooks";
import { useAnswer, useRested } from "kit/parts.js";
import { study } from "kit/state.js";

// An answer cannot be called off, so none is asked for while changes follow each other.
const QUIET_MS = 300;
const SLOW_MS = 1500;

// The plan needs no hits, so it stands in while the events cannot say how exact the places are.
export function usePreview({ overview, layout, version }, count, showsErrors) {
  const [isWanted, setWanted] = useState(!overview.is_large);
  const state = JSON.stringify([version, study.value.recipe.locate]);
  const isReady = Boolean(layout.file) && count > 1;
  const question = useRested(state, QUIET_MS) === state && isReady && { study: study.value.name, sources: layout.sources };
  const asked = useAnswer("sensors/preview", isWanted && question, state);
  const preview = isReady && isWanted ? { ...asked, isBusy: asked.isBusy || !question } : {};
  const lacksErrors = isReady && !preview.answer && showsErrors;
  const isSlow = useRested(lacksErrors, SLOW_MS, false);
  const planned = useAnswer("sensors/plan", lacksErrors && (isSlow || !preview.isBusy) && question, state);
  return { preview, plan: lacksErrors ? planned.answer : undefined, isWaiting: isReady && !isWanted, onStart: () => setWanted(true) };
}
