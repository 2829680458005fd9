"""The commands and actions that are known to change the outside world."""

import re
from collections.abc import Mapping

_NODE = r"(?:npm|pnpm|yarn|bun|deno|vp|turbo|nx|lerna)"
_SOME = r"(?: \S+){0,8}?"
_OPTIONS = r"(?: -\S+(?: (?!-)\S+)??){0,8}"
_END = r"(?!\S)"
_ELSEWHERE = r"(?!.*(?:localhost|127\.0\.0\.1|\[::1\]))"
_WRITES = r"(?:POST|PUT|PATCH|DELETE)\b"
# Tests post to their own services, which have a port or a name with no dot, and often a variable for it.
_TO_SERVER = (
    rf"{_ELSEWHERE}(?!(?:.* )?(?:-G|--get) )"
    r"(?!.*(?:codecov|coveralls|codacy|slack|discord|telegram|SLACK|DISCORD|TEAMS))"
    r"(?=.*(?:https?://[\w.-]+\.[a-z]{2,}(?![\w.:-])(?<!\.test)(?<!\.local)(?<!\.internal)"
    r"|\$\{?\w*(?:UPLOAD|DEPLOY|HOOK|PUBLISH|RELEASE|GITHUB_API)))"
)

# Matched at the start of a command.
PUBLISHING_COMMANDS = (
    # Packages.
    rf"(?:{_NODE}|cargo|poetry|uv|flit|hatch|pdm|rye|maturin|changeset|vsce|ovsx|jsr|pkg-pr-new|wasm-pack|dart"
    rf"|flutter|conan|eas|buf)(?:@\S+)?(?: (?!test|t |add|install)\S+){{0,5}}? (?:un)?publish{_END}",
    rf"(?:twine|maturin|anaconda|conan|cabal|stack|snapcraft|devpi|luarocks|dput|setup\.py){_SOME} upload{_END}",
    r"npm (?:deprecate|dist-tag (?:add|rm))|(?:cargo|gem) yank|cargo (?:smart-)?release|mix hex\.publish",
    r"(?:pod trunk|gem|nuget|dotnet nuget|choco|cachix|buf|oras|cog|timoni \S+) push",
    r"(?:publish|Publish)-(?:Module|PSResource)",
    rf"(?:mvnw?|gradlew?|sbt|lein){_END}.* (?:\S*:)?(?:deploy|perform|publish(?!\w*Local)\w*|jib|ci-release){_END}",
    r"mvnw? (?!.*(?:dryRun|pushChanges=false)).*release:prepare|lerna version(?!.*--no-(?:push|git-tag-version))",
    r"(?:semantic-release|release-it|release-please|release-plz|jreleaser|auto shipit|fastlane (?:deliver|pilot))\b",
    r"goreleaser(?! (?:check|healthcheck|build)\b)(?: release| -.*)?"
    r"(?: (?!--snapshot|--skip\S*publish)\S+)*$(?<!check)",
    # Images and charts.
    rf"(?:docker|podman|buildah|nerdctl|docker-compose){_OPTIONS}(?: (?:image|manifest|compose){_OPTIONS})? push{_END}",
    r"(?:docker|podman|depot|earthly) .*(?:--push(?!=false)|(?:-o|--output)[ =]\S?type=registry|push=true)",
    r"docker (?:buildx imagetools create|stack deploy|service update)|pack build .*--publish",
    r"(?:skopeo|crane|regctl image) (?:copy|cp|sync|push|tag)|ko (?:build|publish|apply|resolve)(?!.*(?:--local|-L))",
    r"cosign (?:sign|attest)",
    # Repositories.
    rf"git{_OPTIONS} (?:subtree )?push{_END}|hub release|glab (?:release|mr) create",
    r"gh (?:release (?:create|upload|edit|delete)|workflow run|(?:secret|variable) set|repo (?:create|edit|delete))",
    r"gh (?:pr|issue) (?:create|merge|close|reopen|edit|review|lock)",
    r"gh api (?!graphql(?!.*mutation)).*(?:(?:-X|--method) ?(?:POST|PUT|PATCH|DELETE)|mutation)",
    # Clusters and clouds.
    rf"helm{_OPTIONS} (?:upgrade|install|uninstall|delete|rollback|push|cm-push){_END}",
    rf"helmfile{_OPTIONS} (?:apply|sync|destroy)",
    r"argocd app (?:sync|set)|skaffold (?:run|deploy)|flux (?:push|reconcile)",
    rf"(?:kubectl|oc){_OPTIONS} (?:apply|create|replace|patch|delete|set|scale|rollout(?! status)){_END}",
    rf"(?:terraform|tofu|terragrunt){_SOME} (?:apply|destroy){_END}|pulumi{_OPTIONS} (?:up|destroy){_END}",
    rf"aws{_OPTIONS} s3 (?:(?:sync|cp|mv){_OPTIONS} (?!s3:|-)\S+(?: \S+)*? \S?s3:|rm )",
    rf"aws{_OPTIONS} \S+ (?:deploy|update-|put-|publish|create-(?:invalidation|deployment|stack))",
    rf"(?:gsutil|gcloud storage){_OPTIONS} (?:cp|rsync|mv){_OPTIONS} (?!gs:|-)\S+ \S?gs:",
    r"gcloud builds submit",
    r"az (?:storage \S+ upload|deployment \S+ create|\S+ (?:up|update)\b|acr build)|azd up|func azure \S+ publish",
    rf"(?:vercel|netlify|firebase|fly|flyctl|wrangler|serverless|sls|cdk|sam|sst"
    r"|gcloud|az|azd|eb|kamal|cap|modal"
    rf"|mike|docusaurus|hugo|nomad|supabase)(?:@\S+)?{_SOME} (?:deploy|publish){_END}",
    r"vercel(?:@\S+)? (?!build|pull).*--prod|railway up|heroku container:(?:push|release)|nomad (?:job )?run",
    r"mkdocs gh-deploy|gh-pages\b|ghp-import .*-\w*p|surge |chromatic\b|(?:hf|huggingface-cli) upload",
    # Other machines.
    rf"ansible-playbook{_ELSEWHERE}(?!.*(?:--syntax-check|--check|local\b))",
    rf"(?:scp|rsync|rclone) {_ELSEWHERE}.* \S?[\w$][^\s/:]*:\S*$|(?:ssh|sftp|lftp) {_ELSEWHERE}(?!-[VQG])",
    rf"curl {_ELSEWHERE}(?:.* )?(?:-[a-zA-Z]*T|--upload-file) ",
    rf"curl {_TO_SERVER}(?:.* )?(?:(?:-[a-zA-Z]*X|--request)[ =]?\W?{_WRITES}"
    r"|(?:-[sSfLk]*[dF]|--(?:data|form|json))\b)",
    rf"wget {_TO_SERVER}.*--(?:post-(?:data|file)|method[ =]{_WRITES})|(?:https?|xh) {_TO_SERVER}(?:\S+ )*{_WRITES} ",
)

# These send results or messages. A test does not depend on them.
REPORTING_COMMANDS = (
    r"codecov|coveralls|goveralls|smokeshow|sonar-scanner|cc-test-reporter|python-codacy-coverage|danger ci",
    r"(?:curl|wget) .*(?:codecov\.io|coveralls\.io|coverage\.codacy|hooks\.slack"
    r"|discord(?:app)?\.com/api|api\.telegram)",
    r"curl .*(?:SLACK|DISCORD|TEAMS)_\w*(?:HOOK|URL)|gh (?:pr|issue) comment|datadog-ci \S+ upload",
)

DRY_RUN = re.compile(r" --dry-?run(?!=\W?(?:false|none|\$|X\b))\b| --(?:version|help)$|^\S+ version$")

_TASK_RUNNER = re.compile(
    rf"(?:{_NODE}(?: workspace \S+)?|just|task|rake|mage|poe|invoke|inv|hatch|pdm|pixi|mise|composer"
    r"|cargo (?:xtask|make)"
    r"|node|tsx|ts-node|ruby|pwsh|bazel(?:isk)?)"
    r"(?: (?:--filter|-F|-C|--cwd|--prefix|--workspace) \S+| -\S+| run| run-script| task)* (\S+)"
)
_SESSIONS = re.compile(r"(?:tox|nox)(?: \S+)*? (?:-e|-s|--session)[ =]?(\S+)")
_VERBS = {"deploy", "publish"}
# These have other meanings too, so they count only beside words for what is published, and where.
_WEAK_VERBS = {"release", "upload", "push", "ship"}
_BESIDE_VERBS = re.compile(
    r"(?:docker|image|container|package|pkg|doc|site|website|page|chart|artifact|asset|tag|wheel|manifest|crate|gem"
    r"|branch|snapshot|version|release)s?|pypi|npm|helm|github|gh|git|s3|ecr|gcr|ghcr|oci|hub|dockerhub|registry|maven|binaries"
    r"|dist|prod|production|staging|latest|nightly|canary|alpha|beta|next|patch|minor|major|stable|multiarch|buildx"
    r"|all|it|to|and|do|ci|new|create|auto|semantic|action|actions|build|x|sh|bash|py|[cm]?[jt]s|rb|ps1"
)
_ONLY_LOOKS = re.compile(
    r"(?:test|check|lint|spec|note)s?|e2e|smoke|verify|validate|local|dry|dryrun|setup|install|changelog|publint"
)


def says_publish(name: str) -> bool:
    """Whether the name of a task, a script or an action says so: `docker-push`, but not `release-notes`."""
    words = set(re.findall(r"[a-z\d]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))
    if "and" not in words and any(map(_ONLY_LOOKS.fullmatch, words)):
        return False
    verbs = words & _WEAK_VERBS - ({"release"} if "build" in words and "and" not in words else set())
    others = words - verbs
    return bool(words & _VERBS or (verbs and ("and" in words or all(map(_BESIDE_VERBS.fullmatch, others)))))


def make_targets(command: str) -> list[str]:
    plain = re.sub(r""" -[CfjIl] \S+| -\S+| [\w.]+=(?:"[^"]*"|'[^']*'|\S*)| \d?>.*""", "", command)
    program, *targets = plain.split()
    return targets if program in ("make", "gmake") else []


def calls_publishing_task(command: str) -> bool:
    """`make docker-push`, `npm run deploy:docs`, `deploy.sh` and `ci.sh publish`."""
    program, _, rest = command.partition(" ")
    if rest.startswith("=") or (program == "make" and " -n " in f"{command} "):
        return False
    names = [program, *make_targets(command)]
    if task := _TASK_RUNNER.match(command) or _SESSIONS.match(command):
        names += task[1].rpartition("/")[2].split(",")
    elif re.search(r"\.(?:sh|py)$", program) and rest.partition(" ")[0] in _VERBS:
        return not any(map(_ONLY_LOOKS.fullmatch, re.split(r"[\W_]", program)))
    return any(map(says_publish, names))


# Matched against `owner/name/folder`, in lower case. Most others say so in their names.
_PUBLISHING_ACTIONS = re.compile(
    r"changesets/action|googleapis/release-please|google-github-actions/(?:release-please|upload-cloud-storage)"
    r"|release-drafter/|.*/release-plz|release-plz/|jreleaser/|helm/chart-releaser|.*/(?:upload-release|upload-rust-binary)"
    r"|.*(?:gh-pages|github-pages|semantic-release|automatic-releases|auto-commit|add-and-commit|create-pull-request)"
    r"|.*(?:github-tag|automerge|auto-merge|backport|repository-dispatch|workflow-dispatch|s3-sync|bump-homebrew)"
    r"|cloudflare/(?:wrangler|pages)-action|amondnet/vercel-action|nwtgck/actions-netlify|netlify/actions/cli"
    r"|appleboy/(?:ssh|scp)-action|pulumi/actions|serverless/github-action|chromaui/action|azure/functions-action"
    r"|redhat-actions/push-to-registry|peter-evans/dockerhub-description|getsentry/(?:action-release|craft)"
    r"|actions/attest|sigstore/gh-action-sigstore|slsa-framework/|actions/delete-package-versions|.*/winget-releaser"
    r"|.*/upload-nightly-action|r0adkll/upload-google-play|apple-actions/upload-testflight|crowdin/github-action"
    r"|docker://.*(?:publish|deploy)"
)
_REPORTING_ACTIONS = re.compile(
    r"codecov/|coverallsapp/|codacy/|paambaati/codeclimate|qltysh/|sonarsource/|codspeedhq/|.*/github-action-benchmark"
    r"|github/codeql-action|ossf/scorecard-action|slackapi/|actions/(?:stale|labeler|first-interaction|add-to-project)"
    r"|dessant/|dorny/test-reporter|mikepenz/action-junit-report|dawidd6/action-send-mail|jasonetco/create-an-issue"
    r"|.*/publish-(?:unit-)?test-result|.*/(?:.*[-_])?(?:slack|discord|telegram|teams|notify|notification)(?:[-_]|$)"
    r"|.*/.*(?:(?:pr|request|update|coverage|add|commit|sticky|issue)-comment|comment-(?:on-)?(?:pr|pull))(?!.*(?:lint|check))"
    r"|.*/create-issue|.*/dynamic-badges-action|.*/action-(?:add|remove)-labels"
)
_WRITES_TO_GITHUB = re.compile(
    r"\b(?:github|octokit)(?:\.rest)?\.\w+\.(?:create|update|delete|add|remove|set|merge|upload|lock)"
    r"|\.request\(\W(?:POST|PUT|PATCH|DELETE)|\bmutation\b"
)


def action_reports(action: str, inputs: Mapping[str, str]) -> bool:
    if action == "actions/github-script":
        return bool(_WRITES_TO_GITHUB.search(inputs.get("script", "")))
    return bool(_REPORTING_ACTIONS.match(action))


def action_publishes(action: str, inputs: Mapping[str, str]) -> bool:
    """An input that is an expression counts as set."""
    text = " ".join(f"{name}={value}" for name, value in inputs.items()).lower()
    if re.search(r"\bdry[-_]?run=true", text):
        return False
    if re.search(r"/(?:build-push|bake)-action$", action):
        return bool(re.search(r"(?<![\w-])push=(?!false|$| )|outputs?=\S*type=registry", text))
    if action == "goreleaser/goreleaser-action":
        return not re.search(r"--snapshot|--skip\S*publish|args=(?:check|build)|install-only=true", text)
    if action == "pyo3/maturin-action":
        return inputs.get("command") in ("publish", "upload")
    name = action.partition("/")[2]
    return bool(_PUBLISHING_ACTIONS.match(action)) or (
        says_publish(name) and not re.search(r"upload-(?:pages-)?artifact", name)
    )
