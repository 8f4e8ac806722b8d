// Questions to the server. Addresses are relative, so each carries the key.

const STOPPED = "tincry has stopped, or was started again, so nothing can be saved from this page. Start it, and use the page that it opens.";

// `name` is "MODULE/FUNCTION" of tincry.app.screens.
export async function ask(name, question = {}) {
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(question) };
  const reply = await fetch(`api/${name}`, request).then((response) => response.json()).catch(() => ({ problem: STOPPED }));
  if ("problem" in reply) throw new Error(reply.problem);
  return reply.answer;
}

// Of one of a module's DOWNLOADS.
export const addressOf = (name, question = {}) => `api/${name}?question=${encodeURIComponent(JSON.stringify(question))}`;

// Runs `work` once at a time. Calls that come meanwhile lead to one more run, so the last answer is never stale.
export function latest(work) {
  let running = null;
  let again = false;
  const run = () => {
    again = true;
    running ??= (async () => {
      try {
        while (again) {
          again = false;
          await work();
        }
      } finally {
        running = null;
      }
    })();
    return running;
  };
  return Object.assign(run, { settled: () => running });
}
