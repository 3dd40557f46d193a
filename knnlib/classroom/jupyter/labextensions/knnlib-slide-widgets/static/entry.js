// The widget manager imports @jupyterlab/console for one optional token. RISE does not bundle
// that package, so no widget loads on a slide (github.com/jupyterlab-contrib/rise/issues/119).
// Where the package is missing, offer a token that nothing provides.
window._JUPYTERLAB ??= {};
window._JUPYTERLAB["knnlib-slide-widgets"] = {
  init(sharedPackages) {
    const standIn = { IConsoleTracker: { name: "no console" } };
    sharedPackages["@jupyterlab/console"] ??= {
      "4.0.0": { from: "knnlib-slide-widgets", get: async () => () => standIn },
    };
  },
};
