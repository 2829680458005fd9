name: js
description: Leaves a trace of each phase
inputs:
  who-else: {description: a name, default: nobody}
  system: {description: computed, default: "${{ runner.os }}"}
outputs:
  words: {description: a greeting}
runs: {using: node20, pre: pre.js, main: main.js, post: post.js, post-if: always()}
