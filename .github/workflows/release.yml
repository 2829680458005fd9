# Pushing a tag such as v1.2.3 publishes the package and the image, and moves v1. CONTRIBUTING.md has the set-up.
name: Release
on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]
permissions: {}
concurrency: release
jobs:
  build:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Check that the tag is the package's version
        run: grep --fixed-strings --line-regexp "__version__ = \"${GITHUB_REF_NAME#v}\"" src/firstbad/__init__.py
      - name: Test
        run: make test
      - name: Build the package
        run: .venv/bin/uv build
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: dist
          path: dist

  image:
    needs: build
    runs-on: ubuntu-latest
    environment: release
    permissions:
      contents: read
      packages: write
    outputs:
      image: ${{ steps.publish.outputs.image }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - id: publish
        name: Build, try and publish the image
        run: |
          registry=${REGISTRY:?Set the repository variable CONTAINER_REGISTRY.}
          image=$registry/${GITHUB_REPOSITORY,,}:${GITHUB_REF_NAME#v}
          docker build --tag "$image" --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" .
          docker run --rm --entrypoint /opt/firstbad/bin/firstbad "$image" demo
          docker login "$registry" --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          docker push "$image"
          echo "image=$(docker inspect --format '{{index .RepoDigests 0}}' "$image")" >>"$GITHUB_OUTPUT"
        env:
          REGISTRY: ${{ vars.CONTAINER_REGISTRY }}
          TOKEN: ${{ github.token }}

  package:
    needs: [build, image]
    runs-on: ubuntu-latest
    environment: release
    permissions:
      id-token: write # Trusted publishing: the index needs no stored token.
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: dist
          path: dist
      - uses: pypa/gh-action-pypi-publish@dc37677b2e1c63e2034f94d8a5b11f265b73ba33 # v1.14.2

  tag:
    needs: [image, package]
    runs-on: ubuntu-latest
    environment: release
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Move the major tag to a commit that uses the published image
        run: |
          sed --in-place "s|^  image: Dockerfile$|  image: docker://$IMAGE|" action.yml
          git -c user.name=firstbad -c user.email=firstbad@localhost \
            commit --message "Use the published image of $GITHUB_REF_NAME" action.yml
          gh auth setup-git
          git push --force origin "HEAD:refs/tags/${GITHUB_REF_NAME%%.*}"
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
          IMAGE: ${{ needs.image.outputs.image }}
