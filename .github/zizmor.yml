rules:
  unpinned-uses:
    config:
      policies:
        actions/*: ref-pin
        firstbad/firstbad/*: ref-pin
        pypa/gh-action-pypi-publish: ref-pin
        "*": hash-pin
  self-repository:
    disable: true # It asks for `uses: $/`, which act and actionlint do not know.
