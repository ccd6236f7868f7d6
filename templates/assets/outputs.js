// Draws the Plotly and Altair charts of running fences, and sizes the frames of other outputs.
(() => {
  const draw = {
    async plotly(place, { data, layout = {}, frames, config }) {
      const size = { width: undefined, autosize: true, height: layout.height ?? 450 };
      const own = { responsive: true, displaylogo: false };
      await Plotly.newPlot(place, { data, layout: { ...layout, ...size }, frames, config: { ...config, ...own } });
    },
    vega: (place, chart) => vegaEmbed(place, chart, { actions: false, renderer: "svg" }),
  };
  for (const chart of document.querySelectorAll(".interactive")) {
    const place = chart.appendChild(document.createElement("div"));
    draw[chart.dataset.library](place, JSON.parse(chart.firstElementChild.textContent))
      .catch((error) => { place.textContent = `This chart could not be drawn: ${error.message}`; })
      .then(() => { if (chart.scrollWidth > chart.clientWidth) chart.tabIndex = 0; });
  }

  const frames = [...document.querySelectorAll(".output-frame")];
  addEventListener("message", ({ source, data }) => {
    const frame = frames.find((each) => each.contentWindow === source);
    if (frame && data.outputHeight) frame.style.height = `${Math.min(data.outputHeight + 1, 4000)}px`;
  });
  for (const frame of frames) frame.contentWindow.postMessage("How tall?", "*");
})();
