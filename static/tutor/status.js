const figures = document.getElementById("figures");

async function refresh() {
  if (document.hidden || !document.getElementById("live").checked) return;
  const response = await fetch("?figures", { signal: AbortSignal.timeout(15_000) }).catch(() => null);
  document.getElementById("stale").hidden = Boolean(response?.ok);
  const inUse = figures.contains(document.activeElement) || !getSelection().isCollapsed; // copying a turn's ID
  if (response?.ok && !inUse) figures.innerHTML = await response.text();
}

for (;;) {
  await new Promise((resume) => setTimeout(resume, 5000));
  await refresh().catch(() => {});
}
