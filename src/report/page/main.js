// Puts the page of a run together.
import { memoryView, timelineView, trendsView } from "./charts.js";
import { failuresView, testsView } from "./failures.js";
import { suitesView } from "./lists.js";
import { failed, run, tests } from "./run.js";
import { startPage } from "./shell.js";
import { verdictParts } from "./verdict.js";

const VIEWS = [
  { id: "failures", name: "Failures", show: failuresView, count: failed.length },
  { id: "tests", name: "Tests", show: testsView, count: tests.length },
  { id: "suites", name: "Suites", show: suitesView, count: run.suites.length },
  { id: "timeline", name: "Timeline", show: timelineView },
  { id: "memory", name: "Memory", show: memoryView },
  { id: "trends", name: "Trends", show: trendsView },
];

startPage(
  verdictParts(),
  VIEWS,
  failed.length ? "failures" : run.suites.length > 1 ? "suites" : "tests",
);
