// Runs in a page's isolated world for get_request_activity. The value of this expression is the result.
/** @type {PerformanceResourceTiming[]} */ ([
  ...performance.getEntriesByType("navigation"),
  ...performance.getEntriesByType("resource"),
]).map((entry) => ({
  url: entry.name.split(/[?#;]/)[0],
  type: entry.initiatorType,
  // Chrome reports 0 for what another origin keeps to itself.
  status: entry.responseStatus || null,
  bytes: entry.encodedBodySize || null,
  ms: Math.round(entry.duration),
}));
