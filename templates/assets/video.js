// A video's link becomes its player when the reader asks. No host is contacted before.
for (const link of document.querySelectorAll(".video > a[data-player]")) {
  link.addEventListener("click", (event) => {
    const elsewhere = event.ctrlKey || event.metaKey || event.shiftKey || event.altKey;
    if (elsewhere || link.previousElementSibling) return;
    event.preventDefault();
    const file = link.dataset.kind === "file";
    const player = Object.assign(
      document.createElement(file ? "video" : "iframe"),
      file
        ? { controls: true, autoplay: true }
        : {
            allow: "autoplay; encrypted-media; fullscreen; picture-in-picture",
            sandbox: "allow-scripts allow-same-origin allow-popups allow-forms allow-presentation",
            referrerPolicy: "strict-origin-when-cross-origin",
          },
      { title: link.querySelector("b").textContent, src: link.dataset.player },
    );
    // The link stays, for print and for a host that refuses to be framed.
    link.before(player);
    player.focus();
  });
}
