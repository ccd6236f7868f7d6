// Draws the Plotly and Altair charts of running fences, and sizes the frames of other outputs.
(() => {
  const draw = {
    async plotly(place, { data, layout = {}, frames, config }) {
      const fitted = { ...layout, width: undefined, autosize: true, height: layout.height ?? 450 };
      if (place.clientWidth < 480) {
        fitted.margin = { l: 40, r: 10, b: 40, ...layout.margin };
        fitted.legend = { orientation: "h", y: -0.2, ...layout.legend };
      }
      const options = { ...config, responsive: true, displaylogo: false };
      await Plotly.newPlot(place, { data, layout: fitted, frames, config: options });
    },
    vega: (place, chart) => vegaEmbed(place, chart, { actions: false, renderer: "svg" }),
  };
  // A chart in a closed tab has no width to fit until the tab is opened.
  const waiting = new ResizeObserver((entries) => {
    for (const { target: chart } of entries.filter((entry) => entry.contentRect.width)) {
      waiting.unobserve(chart);
      const place = chart.appendChild(document.createElement("div"));
      draw[chart.dataset.library](place, JSON.parse(chart.firstElementChild.textContent))
        .catch((error) => { place.textContent = `This chart could not be drawn: ${error.message}`; })
        .then(() => { if (chart.scrollWidth > chart.clientWidth) chart.tabIndex = 0; });
    }
  });
  for (const chart of document.querySelectorAll(".interactive")) waiting.observe(chart);

  const frames = [...document.querySelectorAll(".output-frame")];
  addEventListener("message", ({ source, data }) => {
    const frame = frames.find((each) => each.contentWindow === source);
    if (frame && data.outputHeight) frame.style.height = `${Math.min(data.outputHeight + 1, 4000)}px`;
  });
  for (const frame of frames) frame.contentWindow.postMessage("How tall?", "*");
})();
