// Writes down what node:test, Jest, Vitest and Mocha say of each test. NODE_OPTIONS has every Node process load it.
// It only listens, because a reporter that is named to any of these runners replaces the project's own.
"use strict";

const childProcess = require("child_process");
const EventEmitter = require("events");
const fs = require("fs");
const Module = require("module");
const path = require("path");
const { pathToFileURL, fileURLToPath } = require("url");

const REQUEST = "GATEWRIGHT_TEST_REPORT";
// A test may replace these.
const { writeFileSync } = fs;
const { stringify } = JSON;

let hasReported = false;

// One run of a runner. While it is open, the environment is the command's own, so no nested runner reports.
class Report {
  constructor() {
    const request = JSON.parse(process.env[REQUEST]);
    this.root = request.root;
    this.file = path.join(request.reports, `${Date.now()}-${process.pid}.json`);
    hasReported = true;
    this.tests = [];
    this.loadFailures = [];
    this.asking = { [REQUEST]: process.env[REQUEST] };
    delete process.env[REQUEST];
    for (const [name, { text, separator }] of Object.entries(request.added)) {
      if (!(process.env[name] || "").includes(text)) continue;
      this.asking[name] = process.env[name];
      process.env[name] = process.env[name].split(text + separator).join("").split(separator + text).join("");
      if (process.env[name] === text) delete process.env[name];
    }
    process.on("exit", () => this.write());
  }

  add(file, titles, outcome, message = "") {
    const place = file ? path.relative(this.root, file).split(path.sep).join("/") : "";
    const name = [place, ...titles].filter(Boolean).join("::");
    this.tests.push({ name, outcome, message: message.slice(0, 20000) });
  }

  addFailure(file, titles, error) {
    this.add(file, titles, isAssertion(error) ? "failed" : "errored", describe(error));
  }

  write() {
    try {
      writeFileSync(this.file, stringify({ tests: this.tests, load_failures: this.loadFailures }));
    } catch (error) {
      // There is then no report, and the person is told so.
    }
  }

  close() {
    this.write();
    Object.assign(process.env, this.asking);
  }
}

function isAsked() {
  return REQUEST in process.env;
}

// A result of an unknown shape goes unreported, and does not disturb the runner.
function safely(listen) {
  return (...parameters) => {
    try {
      listen(...parameters);
    } catch (error) {}
  };
}

function isAssertion(error) {
  if (!error || typeof error !== "object") return false;
  const kind = `${typeOf(error)} ${error.code} ${error.constructor && error.constructor.name}`;
  const hasExpectation = error.expected !== undefined && error.expected !== "undefined"; // Vitest 1 gives it as text
  return /assert/i.test(kind) || "matcherResult" in error || hasExpectation;
}

// An error that has come from another process may have kept its type only in its stack.
function typeOf(error) {
  const inStack = /^\w+Error\b/.exec(error.stack);
  return inStack ? inStack[0] : error.name || "Error";
}

function describe(error) {
  if (error && error.message !== undefined) return `${typeOf(error)}: ${error.message}`;
  return require("util").inspect(error);
}

// Both node:test and Mocha announce their results as events, on an object that they give to nobody else.
function watchEvents() {
  const { emit } = EventEmitter.prototype;
  EventEmitter.prototype.emit = function (type) {
    if (type === "start" && isAsked() && this.suite && typeof this.runSuite === "function") {
      listenToMocha(this, new Report());
    } else if (typeof type === "string" && type.startsWith("test:") && isTestsStream(this)) {
      if (isAsked() || reportOfNodeTest) listenToNodeTest(this, reportOfNodeTest || new Report());
      reportOfNodeTest = null;
    }
    return emit.apply(this, arguments);
  };
}

function isTestsStream(emitter) {
  return Boolean(emitter.constructor) && emitter.constructor.name === "TestsStream";
}

// `node --test` starts its children before its first event.
let reportOfNodeTest = null;

function listenToNodeTest(stream, report) {
  const on = (type, listen) => stream.on(type, safely(listen));
  const titles = [];
  const firstResults = [];
  const printed = new Map();
  const fileOf = ({ file }) => (file && file.startsWith("file:") ? fileURLToPath(file) : file);
  const isFile = (data) => data.nesting === 0 && path.resolve(data.name) === (fileOf(data) || data.name);
  const titlesOf = (data) => [...titles.slice(0, data.nesting), data.name];
  const isSuite = (data) => data.details && data.details.type === "suite";
  const isSkipped = (data) => [data.skip, data.todo].some((reason) => reason !== undefined && reason !== false);

  on("test:start", (data) => {
    titles[data.nesting] = isFile(data) ? "" : data.name;
    firstResults[data.nesting] = report.tests.length;
  });
  on("test:stderr", (data) => {
    const file = path.resolve(data.file || "");
    printed.set(file, `${printed.get(file) || ""}${data.message}\n`.slice(-20000));
  });
  on("test:pass", (data) => {
    if (isFile(data) || isSuite(data)) return;
    const subtests = report.tests.slice(firstResults[data.nesting]);
    const ranNothing = subtests.length > 0 && subtests.every((test) => test.outcome === "skipped");
    report.add(fileOf(data), titlesOf(data), isSkipped(data) || ranNothing ? "skipped" : "passed");
  });
  on("test:fail", (data) => {
    const { error } = data.details;
    const cause = error.cause instanceof Object ? error.cause : error;
    if (error.failureType === "subtestsFailed") return;
    if (isSkipped(data)) {
      report.add(fileOf(data), titlesOf(data), "skipped");
    } else if (isFile(data)) {
      report.loadFailures.push(printed.get(path.resolve(data.name)) || "");
    } else if (isSuite(data) && error.failureType === "testCodeFailure") {
      report.loadFailures.push(describe(cause));
    } else {
      report.addFailure(fileOf(data), titlesOf(data), cause);
    }
  });
}

function listenToMocha(runner, report) {
  const on = (type, listen) => runner.on(type, safely(listen));
  const titlesOf = (test) => (test.titlePath ? test.titlePath() : [test.fullTitle()]);
  on("pass", (test) => report.add(test.file, titlesOf(test), "passed"));
  on("pending", (test) => report.add(test.file, titlesOf(test), "skipped"));
  on("fail", (test, error) => {
    if (test.type === "hook") {
      report.add(test.file, titlesOf(test), "errored", describe(error));
    } else if (test.title === "Uncaught error outside test suite") {
      report.loadFailures.push(describe(error));
    } else {
      report.addFailure(test.file, titlesOf(test), error);
    }
  });
  on("end", () => report.close());
}

// Jest begins a run with runCLI, and gives each file's results to addResult.
function watchJest() {
  let report = null;
  const replacements = {
    "@jest/core": (core) => ({
      async runCLI(...parameters) {
        if (!isAsked()) return core.runCLI(...parameters);
        report = new Report();
        try {
          return await core.runCLI(...parameters);
        } finally {
          report.close();
          report = null;
        }
      },
    }),
    "@jest/test-result": (helpers) => ({
      addResult(total, file) {
        if (report) safely(addJestFile)(report, file);
        return helpers.addResult(total, file);
      },
    }),
  };
  const load = Module._load;
  Module._load = function (request) {
    const loaded = load.apply(this, arguments);
    if (request !== "@jest/core" && request !== "@jest/test-result") return loaded;
    return { __esModule: true, ...loaded, ...replacements[request](loaded) };
  };
}

function addJestFile(report, file) {
  const error = file.testExecError;
  if (error && !file.testResults.length && !/must contain at least one test/.test(error.message)) {
    report.loadFailures.push(`${describe(error)}\n${file.failureMessage}`);
  }
  for (const test of file.testResults) {
    const titles = [...test.ancestorTitles, test.title];
    if (test.status !== "failed") {
      report.add(file.testFilePath, titles, test.status === "passed" ? "passed" : "skipped");
      continue;
    }
    // From a worker, an error arrives as little more than its text.
    const message = test.failureMessages.join("\n").replace(/\u001b\[[\d;]*m|\n +at .*/g, "");
    const isOtherError = /^(?!Assert)\w*Error\b(?!: expect[.(])|^thrown: /.test(message);
    const wasAssertion = !isOtherError || (test.failureDetails || []).some(isAssertion);
    report.add(file.testFilePath, titles, wasAssertion ? "failed" : "errored", message);
  }
}

// Vitest does not export the class that tells its reporters, so its module is made to hand it over as it loads.
const VITEST_LOADER = `
export async function load(url, context, next) {
  const loaded = await next(url, context);
  if (loaded.format !== "module" || !url.includes("/vitest/dist/")) return loaded;
  const source = Buffer.from(loaded.source).toString();
  if (!/^(class Vitest|(var|let) Vitest = class) /m.test(source)) return loaded;
  return { ...loaded, source: source + "\\n;globalThis[Symbol.for('gatewright.vitest')]?.(Vitest);" };
}`;

function watchVitest() {
  globalThis[Symbol.for("gatewright.vitest")] = (Vitest) => {
    const tell = Vitest.prototype.report;
    let report = null;
    Vitest.prototype.report = function (event) {
      if (!report && isAsked()) report = new Report();
      if (report && (event === "onTestRunEnd" || event === "onFinished")) safely(addVitestFiles)(report, this);
      return tell.apply(this, arguments);
    };
  };
  Module.register(`data:text/javascript,${encodeURIComponent(VITEST_LOADER)}`, pathToFileURL(__filename));
}

function addVitestFiles(report, vitest) {
  report.tests = []; // some versions send both events
  for (const file of vitest.state.getFiles()) {
    addVitestTask(report, file.filepath, file.projectName ? [file.projectName] : [], file);
  }
}

function addVitestTask(report, file, titles, task) {
  const { state, errors = [] } = task.result || {};
  if (!task.tasks && state === "fail") {
    const isExpectation = /^(Snapshot |expect\(|promise (resolved|rejected) )/.test(errors[0] && errors[0].message);
    report.add(file, titles, isExpectation || isAssertion(errors[0]) ? "failed" : "errored", describe(errors[0]));
  } else if (!task.tasks) {
    report.add(file, titles, state === "pass" ? "passed" : "skipped");
  } else {
    for (const inner of task.tasks) addVitestTask(report, file, [...titles, inner.name], inner);
    if (!errors.length || /^No test (suite )?found in /.test(errors[0].message)) return;
    if (task.tasks.length) {
      report.add(file, titles, "errored", describe(errors[0]));
    } else {
      report.loadFailures.push(describe(errors[0]));
    }
  }
}

// A package's script often begins `NODE_OPTIONS=... jest`, which would shut this file out. See `keeping` in asking.py.
function watchScripts() {
  const { spawn } = childProcess.ChildProcess.prototype;
  childProcess.ChildProcess.prototype.spawn = function (options) {
    const { args } = options;
    if (isAsked() && args && args.length === 3 && /(^|\/)(ba)?sh$/.test(args[0]) && args[1] === "-c") {
      for (const { assignment, kept } of Object.values(JSON.parse(process.env[REQUEST]).added)) {
        args[2] = args[2].replace(new RegExp(assignment), (found) => found + kept);
      }
    }
    return spawn.apply(this, arguments);
  };
}

if (isAsked() && require("worker_threads").isMainThread) {
  watchEvents();
  watchJest();
  watchScripts();
  if (/vitest(\.mjs)?$/.test(process.argv[1] || "") && Module.register) watchVitest();
  if (/mocha(\.js)?$/.test(process.argv[1] || "")) {
    // Mocha starts no run if it finds no file of tests, or cannot load one.
    process.on("exit", (status) => status && !hasReported && isAsked() && new Report().write());
  }
  if (process.execArgv.includes("--test")) reportOfNodeTest = new Report();
}
