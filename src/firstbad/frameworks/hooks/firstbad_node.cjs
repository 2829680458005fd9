// Preloaded into every Node.js process of the test step, so it reaches a runner behind any package script.
// The runner's own code is appended to this.
"use strict";
const fs = require("fs");
const path = require("path");
const { narrow, root, cases } = require("./wanted.json");

const files = [...new Set(cases.flatMap((hunted) => hunted.files))].map((file) => path.resolve(root, file));
const byFile = narrow && cases.every((hunted) => hunted.files.length > 0);
const byName = narrow && cases.length <= 200 && cases.every((hunted) => hunted.name);
const literal = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
const slashed = (file) => file.split(path.sep).join("/");
const script = realPath(process.argv[1] || "");
const outsideTests = process.env.FIRSTBAD_IN_RUNNER !== __dirname && require("worker_threads").isMainThread;

function record(event, subject = "") {
  try {
    fs.appendFileSync(path.join(__dirname, `node-${process.pid}.record`), `${event}\t${subject}\n`);
  } catch (error) {
    // The report then makes no claim.
  }
}

// Programs that the tests start, another runner among them, must not notice us.
function hide() {
  process.env.FIRSTBAD_IN_RUNNER = __dirname;
}

// For a runner with Jest's options. Drops some with their values, and puts ours at the end of the options.
function rewriteOptions(unwanted, added) {
  if (narrow) unwanted.push("--shard", "--pass-?with-?no-?tests", "--coverage(\\..*)?", "--collect-?coverage");
  if (byName) {
    unwanted.push("-t", "--test-?name-?pattern");
    added.unshift(`--testNamePattern=${cases.map(namePattern).join("|")}`);
  } else if (process.argv.some((word) => /^(-t|--test-?name-?pattern)(=|$)/i.test(word))) record("filtered");
  const dropped = new RegExp(`^(${unwanted.join("|")})$`, "i");
  const words = process.argv.slice(2);
  const end = words.includes("--") ? words.indexOf("--") : words.length;
  const kept = [];
  for (let at = 0; at < end; at++) {
    const [option] = words[at].split("=");
    if (!dropped.test(option)) kept.push(words[at]);
    else if (option === words[at] && takesValue(option, words[at + 1] || "-")) at++;
  }
  process.argv.splice(2, Infinity, ...kept, ...added, ...words.slice(end));
  if (byFile || byName) record("narrowed");
  hide();
}

// A suite's name stands for its failing hook, and its tests must run for the hook to.
function namePattern({ name, files }) {
  const written = new RegExp(`\\b(it|test)[\\w.]*\\(\\s*["'\`] *${literal(name)} *["'\`]`);
  const isTest = files.some((file) => written.test(source(path.resolve(root, file))));
  return literal(name) + (isTest ? "\\s*$" : "(?:\\s|$)");
}

function source(file) {
  try {
    return fs.readFileSync(file, "utf8");
  } catch (error) {
    return "";
  }
}

function takesValue(option, next) {
  if (/^(-t|--shard|--test-?name-?pattern)$/i.test(option)) return true;
  return /^(\d+|true|false)$/.test(next) || (option.startsWith("--coverage.") && !next.startsWith("-"));
}

function realPath(file) {
  try {
    return fs.realpathSync(file);
  } catch (error) {
    return "";
  }
}
