import json

import pytest

from firstbad.workflow.steps.publishing import Publishing, publishing, reporting
from firstbad.workflow.steps.roles import Role, role_of
from firstbad.workflow.syntax.model import StepDefinition

PUBLISH = """
make docker-push
make -j2 IMAGE=a build push-image
make build-and-push
helm upgrade --install shop ./chart
helm -n prod upgrade shop ./chart
kubectl --context prod apply -f k8s/
kubectl set image deployment/shop shop=a
terraform -chdir=infra apply -auto-approve
docker compose -f a.yml push
docker image push a/b
docker buildx build -t $(git describe) --push .
docker images -q | xargs -n1 docker push
for tag in a b; do docker push shop:$tag; done
sh -c "npm ci && npm publish"
URL=$(npx vercel --prod)
npx wrangler pages deploy dist
pnpm -r --filter web run deploy:docs
yarn npm publish
npm publish --dry-run=false
uv run --with twine twine upload dist/*
python setup.py sdist upload
tox -e release
bundle exec rake release
./gradlew publishToSonatype
mvn -B release:perform
cargo publish -p a
goreleaser release --clean
git -c user.name=a push origin HEAD
gh release create v1
gh api -X POST repos/a/b/dispatches
aws s3 sync --delete site s3://bucket
aws lambda update-function-code --function-name a
gcloud run deploy shop
rsync -az site/ me@web.example:/srv
scp a.tgz $HOST:
ssh me@web.example ./restart
curl -T a.tgz https://files.example/
ansible-playbook -i prod site.yml
node scripts/release.js
bash ci/push_images.sh
./ci.sh deploy
.venv/bin/python -m twine upload dist/*
"$PYTHON" -m twine upload dist/*
${{ steps.python.outputs.python-path }} -m twine upload dist/*
/usr/bin/env npm.cmd publish
yarn gh-pages -d dist
pnpm --filter web exec wrangler deploy
hatch run docs:mkdocs gh-deploy
uv run --only-group docs mkdocs gh-deploy
poetry -C pkg run twine upload dist/*
uvx twine@latest upload dist/*
retry 3 npm publish
cross-env A=1 gh-pages -d dist
find dist -name '*.whl' -exec twine upload {} +
run-s build deploy
concurrently "npm run build" "npm publish"
timeout -k 10 5m npm publish
npm publish --dry-run=$DRY
mvn -B release:prepare
lerna version --yes
docker run --rm -e TOKEN -v "$PWD:/my src" -w /src node:22 npm publish
docker run -it --network=host registry.example/goreleaser/goreleaser:v2 release --clean
docker run --entrypoint twine python upload dist/*
podman run --rm a sh -c "make && twine upload dist/*"
docker compose -f a.yml run --rm app make deploy
docker exec builder cargo publish
go run example.com/goreleaser/goreleaser/v2@latest release
go tool goreleaser release
go run ./cmd/deploy
deno run -A npm:semantic-release
nix develop .#ci -c cargo publish
mise exec node@22 -- npm publish
bun x wrangler deploy
uvx twine==6.0 upload dist/*
rustup run stable cargo publish
curl -X POST -F file=@a.tgz https://files.example/upload
curl -sSfX PUT --data-binary @a.tgz "$UPLOAD_URL"
curl --request DELETE https://files.example/a
curl -d @a.json https://files.example/
curl -fT a.tgz https://files.example/
wget --post-file=a.tgz https://files.example/
"""
DO_NOT_PUBLISH = """
goreleaser check --quiet
pytest tests/test_release_notes.py -k publish
python scripts/release_notes.py
./upload_handler.py
./push-notifications
make test-deploy
make release-notes
make build-release
make PROFILE=release
make -n deploy
npm run test:publish
npm run prepublishOnly
npm test -- publish
npm publish --dry-run
cargo build --release
cargo test publish
dotnet publish -c Release
./gradlew publishToMavenLocal
goreleaser release --snapshot
goreleaser check
helm lint chart
helm install a chart --dry-run=client
helm template a chart
helm plugin install a
helm dependency build
kubectl apply --dry-run=client -f a.yml
kubectl rollout status deployment/a
terraform plan
git stash push
git commit -m push
docker build --cache-from type=registry,ref=a/b .
docker run a push
aws s3 cp s3://bucket/a .
rsync -a src/ out/
scp me@web.example:a .
ssh localhost true
pushd docs
echo "done; npm publish"
release = 1
yarn why gh-pages
pnpm add -D semantic-release
command -v twine
find . -name deploy.sh
lerna version --no-push
docker run --name deploy -d redis
docker run --rm a pytest -k publish
docker run goreleaser/goreleaser release --snapshot
go run example.com/goreleaser/goreleaser/v2@latest check
go run ./cmd/gen release
curl -X PUT http://localhost:9200/index
curl -X POST -d @a.json http://search:9200/index
curl -X POST "$SERVER/reset"
curl -G -d a=1 https://files.example/
curl -fsSL -D headers https://files.example/a.tgz
"""
FILES = {
    "Makefile": "DOCKER = docker\nall: app\napp:\n\tcc a.c\nrelease:\n\tcargo build --release\n"
    "ci: test image\ntest:\n\t@pytest\nimage: # The image.\n\t@$(DOCKER) push a/b\nqa: test\n",
    "web/package.json": json.dumps({"scripts": {"site": "vite build", "postsite": "gh-pages -d dist"}}),
    "finish.sh": "set -e\r\n./tools/last\r\n",
    "tools/last": "#!/bin/sh\ntwine upload dist/*\n./finish.sh\n",
    "cr.sh": "#!/bin/sh\r# Sends it\recho a\rnpm publish\r",
    "cr.mk": "# Sends it\rall:\r\tcc a.c\r\tnpm publish\r",
    "tools.mk": "UP ?= twine upload\nHELM = helm3\na:\n\t$(UP) a\nb:\n\t$(HELM) push b\n",
    "package.json": '{"scripts": {"all": "run-s \'out:*\'", "out:a:b": "git push", "out:c": "npm publish"}}',
    "tasks.py": "def wheel(c, to):\n    line = f'twine upload {to}'\n    c.run(line)\n"
    "def do_all(c):\n    wheel(c, 1)\n",
    "test.sh": "git init --bare remote && git push remote\n",
    "version.sh": 'npm version "$1"\nnpm publish\n',
    "do.sh": 'case "$1" in out) npm publish ;; *) npm test ;; esac\n',
}


def step(**data):
    return StepDefinition(data, lambda path: FILES[path].encode() if path in FILES else None)


def test_commands_that_publish_are_known():
    assert [line for line in PUBLISH.strip().splitlines() if not publishing(step(run=line))] == []
    assert [line for line in DO_NOT_PUBLISH.strip().splitlines() if publishing(step(run=line))] == []


def test_a_message_to_a_chat_is_a_report():
    assert role_of(step(run='curl -X POST -d hi "$SLACK_WEBHOOK_URL"')) is Role.REPORT


def test_a_here_document_is_text_unless_a_shell_reads_it():
    assert not publishing(step(run="cat > notes <<'END'\nIt's easy:\nnpm publish\nEND\npytest"))
    assert publishing(step(run="cat > notes <<END\nIt's easy\nEND\nnpm publish"))
    assert publishing(step(run='echo "notes<<END" >> $GITHUB_OUTPUT\nnpm publish'))
    assert publishing(step(run="bash <<END\nnpm publish\nEND"))


@pytest.mark.parametrize(
    ("script", "found"),
    [
        ("make ci", Publishing("docker push a/b", "Makefile")),
        ("cd web && npm run site", Publishing("gh-pages -d dist", "web/package.json")),
        ("sh cr.sh", Publishing("npm publish", "cr.sh")),
        ("make -f cr.mk", Publishing("npm publish", "cr.mk")),
        ("# Sends it\recho a\rnpm publish", Publishing("npm publish")),
        ("make -f tools.mk a", Publishing("twine upload a", "tools.mk")),
        ("make -f tools.mk b", Publishing("helm push b", "tools.mk")),
        ("nr out:c", Publishing("npm publish", "package.json")),
        ("npm run all", Publishing("npm publish", "package.json")),
        ("invoke do-all", Publishing("twine upload X", "tasks.py")),
        ("bash finish.sh", Publishing("twine upload dist/*", "tools/last")),
        *((script, None) for script in ("make", "make release", "./test.sh", "./do.sh unit", "../finish.sh")),
    ],
)
def test_the_files_that_a_step_calls_are_read(script, found):
    assert publishing(step(run=script)) == found


def test_a_task_is_a_check_when_what_it_calls_is():
    assert (role_of(step(run="make qa")), role_of(step(run="make app"))) == (Role.TEST, Role.BUILD)


@pytest.mark.parametrize(
    "name", ["Release notes parser", "Deploy", "Upload", "Notify", "Build and push", "Codecov"]
)
def test_a_name_alone_is_no_evidence(name):
    assert role_of(step(name=name, run="pytest", env={"KEY": "${{ secrets.KEY }}"})) is Role.TEST
    unknown = step(name=name, run="./go")
    assert (publishing(unknown), reporting(unknown)) == (None, None)


def test_such_a_name_with_a_secret_is():
    found = publishing(step(name="Deploy to staging", run="./go", env={"KEY": "${{ secrets.KEY }}"}))
    assert found == Publishing("KEY", by_secret=True)


@pytest.mark.parametrize(
    ("action", "inputs", "role"),
    [
        ("pypa/gh-action-pypi-publish", {}, Role.PUBLISH),
        ("softprops/action-gh-release", {}, Role.PUBLISH),
        ("peaceiris/actions-gh-pages", {}, Role.PUBLISH),
        ("ad-m/github-push-action", {}, Role.PUBLISH),
        ("acme/tools/deploy", {}, Role.PUBLISH),
        ("changesets/action", {}, Role.PUBLISH),
        ("docker/build-push-action", {"push": "${{ github.ref == 'main' }}"}, Role.PUBLISH),
        ("docker/build-push-action", {"push": False}, Role.BUILD),
        ("goreleaser/goreleaser-action", {"args": "release --snapshot"}, Role.BUILD),
        ("vmactions/freebsd-vm", {"run": "cargo publish"}, Role.PUBLISH),
        ("vmactions/freebsd-vm", {"run": "cargo test"}, Role.TEST),
        ("codecov/codecov-action", {}, Role.REPORT),
        ("EnricoMi/publish-unit-test-result-action", {}, Role.REPORT),
        ("marocchino/sticky-pull-request-comment", {}, Role.REPORT),
        ("actions/github-script", {"script": "await github.rest.issues.createComment({})"}, Role.REPORT),
        ("actions/github-script", {"script": "core.setOutput('a', 1)"}, Role.OTHER),
        ("actions/upload-artifact", {}, Role.OTHER),
        ("acme/release-notes-lint", {}, Role.LINT),
        ("astral-sh/ruff-action", {}, Role.LINT),
        ("psf/black", {}, Role.LINT),
        ("github/super-linter/slim", {}, Role.LINT),
        ("google/oss-fuzz/infra/cifuzz/actions/run_fuzzers", {}, Role.TEST),
        ("crate-ci/typos", {}, Role.LINT),
        ("cypress-io/github-action", {}, Role.TEST),
    ],
)
def test_actions_are_known_by_name_and_inputs(action, inputs, role):
    assert role_of(step(uses=f"{action}@v1", **{"with": inputs})) is role


@pytest.mark.parametrize(
    ("line", "publishes"),
    [
        ("URL=$(gh release create $(cat VERSION))", True),
        ("URL=$(npm publish | grep -E '(a|b)')", True),
        ("URL=`npm publish`", True),
        ("echo 'Then run `npm publish`' # or `git push`", False),
        ('echo "Then run \\`npm publish\\`"', False),
        ("./do.sh out", True),
        ("./do.sh $WHAT", False),
        ("./version.sh $VERSION", True),
    ],
)
def test_publishing_is_seen_in_a_substitution_or_behind_an_argument(line, publishes):
    assert bool(publishing(step(run=line))) is publishes
