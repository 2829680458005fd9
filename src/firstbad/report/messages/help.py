"""The command's `--help`. The options that the action shares have theirs in `firstbad.options`."""

DESCRIPTION = "Find the commit that broke the build, and prove it."
COMMANDS = {
    "run": "Find the commit, or the agent's turn, that broke a check",
    "demo": "Show the whole job offline, on a repository made for the purpose",
    "init": "Write the bisect workflow for this repository, or set up a coding agent",
    "checkpoint": "Record the working tree",
    "checkpoints": "List the checkpoints, oldest first",
    "rewind": "Put the files back as they were at a checkpoint",
    "hook": "What a coding agent's hook calls",
    "action": "The GitHub Action's entry point",
}
RUN_USAGE = "firstbad run [options] (-- COMMAND... | --workflow FILE | --from-run URL | --manual)"
RUN_EPILOG = "The check passes with exit code 0, cannot test a commit with 125, and fails with any other."
RUN_CHECK_GROUP = "what to bisect"
HELP = {
    "run COMMAND": "One word is a shell line; several are a vector.",
    "run --workflow": "Replay a job of this workflow.",
    "run --job": "The job to replay.",
    "run --matrix": "The matrix leg to replay.",
    "run --step": "The step that fails.",
    "run --from-run": "Bisect this failed GitHub run.",
    "run --checkpoints": "Search checkpoints; the working tree is bad.",
    "run --manual": "Judge each candidate yourself.",
    "run --json": "Print the result alone, as JSON.",
    "demo --keep": "Build the repository in this new folder.",
    "init --action": "Which action to use. Default: the one that your jobs need.",
    "init --uses": "The copy of firstbad that the workflow runs. Default: the one this was installed from.",
    "init --watch": "Watch this workflow too, whatever it looks like.",
    "init --force": "Write the workflow, even over your edits.",
    "init --dry-run": "Print the workflow and write nothing.",
    "init --agent": "Instead, add the hooks and the skill to claude, codex, gemini or cursor.",
    "init --remove": "With --agent, take them out again.",
    "checkpoint --message": "Names the work done since the last checkpoint.",
    "checkpoints --json": "Print a JSON list.",
    "rewind ID": "A checkpoint, as `firstbad checkpoints` lists it.",
    "rewind --only": "Take back that checkpoint alone; keep later work.",
    "rewind --undo": "Take back the last rewind.",
}
