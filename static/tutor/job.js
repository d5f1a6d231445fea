/** Follows a job. When it ends, the page's own address leads to the result or shows the error. */
const element = (name) => document.getElementById(`job-${name}`);

function say(text) {
  if (element("doing").textContent !== text) element("doing").textContent = text;
}

async function ask() {
  const response = await fetch("?state", { signal: AbortSignal.timeout(15_000) });
  return response.redirected || response.status === 404 ? { status: "gone" } : response.json();
}

async function follow() {
  const job = await ask().catch(() => null);
  if (job?.doing) element("bar").value = job.percent;
  say(job ? (job.doing ?? "") : "The server does not answer. Trying again…");
  if (!job || ["queued", "running"].includes(job.status)) return setTimeout(follow, 1000);
  element("hint").hidden = true;
  element("result").hidden = job.status !== "done"; // a download leaves this page in place
  location.replace(location.pathname);
}

follow();
