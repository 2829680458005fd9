// Preloaded into every Node.js process of the test step, so it reaches a runner behind any package script.
"use strict";
const fs = require("fs");
const path = require("path");
const { runner, narrow, root, cases } = require("./wanted.json");

const files = [...new Set(cases.flatMap((hunted) => hunted.files))].map((file) => path.resolve(root, file));
const byFile = narrow && cases.every((hunted) => hunted.files.length > 0);
const byName = narrow && cases.length <= 200 && cases.every((hunted) => hunted.name);
const literal = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
const names = `--testNamePattern=(?:${cases.map((hunted) => literal(hunted.name)).join("|")})\\s*$`;

function record(event, subject = "") {
  try {
    fs.appendFileSync(path.join(__dirname, `node-${process.pid}.record`), `${event}\t${subject}\n`);
  } catch (error) {
    // The report then makes no claim.
  }
}

// Drops the options that match, with their values, and puts ours at the end of the options.
function rewrite(dropped, added) {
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
  // Programs that the tests start, another runner among them, must not notice us.
  process.env.FIRSTBAD_IN_RUNNER = __dirname;
}

function takesValue(option, next) {
  if (/^(-t|--shard|--test-?name-?pattern)$/i.test(option)) return true;
  return /^(\d+|true|false)$/.test(next) || (option.startsWith("--coverage.") && !next.startsWith("-"));
}

function dropping(...always) {
  const narrowed = narrow ? ["--shard", "--pass-?with-?no-?tests", "--coverage(\\..*)?", "--collect-?coverage"] : [];
  const named = byName ? ["-t", "--test-?name-?pattern"] : [];
  return new RegExp(`^(${[...always, ...narrowed, ...named].join("|")})$`, "i");
}

function jest() {
  const added = ["--reporters=default", "--verbose", "--bail=0"];
  if (narrow) added.push("--passWithNoTests", "--coverage=false");
  if (byName) added.push(names);
  // Paths given as arguments would add to the project's own; ignoring all others takes from them.
  const hunted = files.map((file) => literal(file).replace(/\\\\/g, "/")).join("|");
  if (byFile) added.push(`--testPathIgnorePatterns=^(?!(?:${hunted})$)`);
  rewrite(dropping("--bail", "-b", "--verbose"), added);
}

function vitest() {
  const added = ["--reporter=verbose", "--bail=0"];
  if (narrow) added.push("--passWithNoTests=true", "--coverage.enabled=false");
  if (byName) added.push(names);
  if (byFile) added.push(...files);
  rewrite(dropping("--bail", "--hide-?skipped-?tests"), added);
}

// `node --test` starts one process a file, and reads its options before any preloaded script runs.
function nodeTest(script) {
  process.env.FIRSTBAD_IN_RUNNER = __dirname;
  if (files.includes(script)) record("listed", path.relative(root, script).split(path.sep).join("/"));
  else if (byFile) {
    record("narrowed");
    process.exit(0);
  }
}

function realPath(file) {
  try {
    return fs.realpathSync(file);
  } catch (error) {
    return "";
  }
}

if (process.env.FIRSTBAD_IN_RUNNER !== __dirname && require("worker_threads").isMainThread) {
  const script = realPath(process.argv[1] || "");
  if (runner === "jest" && /[\\/](jest(-cli)?[\\/]bin[\\/]jest|react-scripts[\\/]scripts[\\/]test)\.js$/.test(script)) jest();
  else if (runner === "vitest" && /[\\/]vitest[\\/]vitest\.mjs$/.test(script)) vitest();
  else if (runner === "node:test" && process.env.NODE_TEST_CONTEXT) nodeTest(script);
}
