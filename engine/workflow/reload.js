// Added to each page as `serve` sends it. No built site holds it.
(() => {
  if (window !== top) return;
  const version = document.currentScript.dataset.version;
  const page = decodeURIComponent(location.pathname).slice(1).replace(/(^|\/)$/, "$1index.html");

  const style = document.createElement("style");
  style.textContent = `
    #lessonproof-notices { position: fixed; inset: auto 0 0; z-index: 2147483647; display: flex;
      flex-direction: column; align-items: end; color: #fff; pointer-events: none; }
    #lessonproof-status { max-width: min(26rem, 100% - 1.5rem); box-sizing: border-box;
      margin: .75rem; padding: .375rem .875rem; border: 1px solid #8886; border-radius: 1rem;
      background: #2b2f33; font: 13px/1.4 system-ui, sans-serif; overflow-wrap: anywhere; }
    .lessonproof-provisional #lessonproof-status { border-color: #b07800; background: #ffd875;
      color: #2e2100; }
    .lessonproof-provisional .cell { outline: 2px dashed #d99a00; outline-offset: 4px;
      border-radius: 6px; }
    #lessonproof-faults { align-self: stretch; max-height: 60vh; overflow: auto;
      padding: 1rem 1.5rem; border-top: 4px solid #ff6b5e; background: #2b0d0d;
      font: 14px/1.6 ui-monospace, monospace; white-space: pre-wrap; overflow-wrap: anywhere;
      pointer-events: auto; }
    @media print { #lessonproof-notices { display: none; } }`;
  const element = (id, role) => Object.assign(document.createElement("div"), { id, role });
  const notices = element("lessonproof-notices", null);
  const badge = element("lessonproof-status", "status");
  const overlay = element("lessonproof-faults", "alert");
  document.head.append(style);
  document.body.append(notices);
  const show = (notice, text) => {
    if (notice.textContent === text) return;
    notice.textContent = text;
    if (!text) notice.remove();
    else if (notice === badge) notices.prepend(notice);
    else notices.append(notice);
  };

  // The reader's place is a few blocks of text, since an edit may change any one of them.
  const PLACE = "lessonproof-place";
  const blocks = () => {
    const seen = new Map();
    const all = document.querySelectorAll("main :is(h1,h2,h3,h4,p,li,pre,tr,figure,summary)");
    return [...all].map((block) => {
      const text = block.tagName + block.textContent.slice(0, 300);
      seen.set(text, (seen.get(text) ?? 0) + 1);
      return { block, name: `${seen.get(text)} ${text}` };
    });
  };
  const savePlace = () => {
    const marks = blocks()
      .filter(({ block }) => scrollY && block.getClientRects().length)
      .map(({ block, name }) => ({ name, top: block.getBoundingClientRect().top }))
      .sort((a, b) => (a.top < 0) - (b.top < 0) || Math.abs(a.top) - Math.abs(b.top));
    sessionStorage.setItem(PLACE, JSON.stringify({ scrollY, marks: marks.slice(0, 50) }));
    history.scrollRestoration = "manual";
  };
  const goTo = (place) => {
    const byName = new Map(blocks().map(({ block, name }) => [name, block]));
    const mark = place.marks.find(({ name }) => byName.get(name)?.getClientRects().length);
    const offset = mark && byName.get(mark.name).getBoundingClientRect().top - mark.top;
    scrollTo({ top: mark ? scrollY + offset : place.scrollY, behavior: "instant" });
  };
  const place = JSON.parse(sessionStorage.getItem(PLACE));
  if (place) {
    sessionStorage.removeItem(PLACE);
    goTo(place);
    addEventListener("load", () => goTo(place));
    // Any sooner, and the browser would still scroll to where the page was before.
    addEventListener("pagehide", () => {
      if (!sessionStorage.getItem(PLACE)) history.scrollRestoration = "auto";
    });
  }

  const activity = ({ running, building }) => {
    const more = running.length > 3 ? ` and ${running.length - 3} more` : "";
    if (running.length) return `Running ${running.slice(0, 3).join(", ")}${more}…`;
    return building ? "Building…" : "";
  };
  // Quick work is not announced, so that the badge does not flash at every save.
  let busySince;
  let delayedBadge;
  const showBadge = (status) => {
    const provisional = status.provisional.includes(page);
    document.documentElement.classList.toggle("lessonproof-provisional", provisional);
    const doing = activity(status);
    busySince = doing ? (busySince ?? Date.now()) : null;
    const wait = doing ? busySince + 600 - Date.now() : 0;
    const mark = provisional ? "Provisional results." : "";
    clearTimeout(delayedBadge);
    show(badge, wait > 0 ? mark : `${mark} ${doing}`.trim());
    if (wait > 0) delayedBadge = setTimeout(showBadge, wait, status);
  };
  const showFaults = (status) => {
    const heading = [
      status.version ? "This is the last good page." : "The build failed.",
      status.faults_provisional ? "A clean run has yet to confirm this:" : "Mend and save:",
    ];
    const lines = [heading.join(" "), ...status.faults];
    show(overlay, status.faults.length ? lines.join("\n\n") : "");
  };

  let events;
  const receive = (event) => {
    const status = JSON.parse(event.data);
    if (status.version && status.version !== version) {
      events.close();
      savePlace();
      location.reload();
      return;
    }
    showFaults(status);
    showBadge(status);
  };
  // A browser allows six connections to a host, so tabs in the background give theirs up.
  const connect = () => {
    events?.close();
    if (document.hidden) return;
    events = new EventSource("/.preview/events");
    events.onmessage = receive;
    events.onerror = () => {
      clearTimeout(delayedBadge);
      show(badge, "The preview has stopped.");
    };
  };
  document.addEventListener("visibilitychange", connect);
  connect();
})();
