rules:
  unpinned-uses:
    config:
      policies:
        # The examples name these two by tag. A test holds our own workflows to commits.
        actions/*: ref-pin
        firstbad/firstbad/*: ref-pin
        "*": hash-pin
  self-repository:
    disable: true # CI starts the checked-out actions with `./`, as self-hosted runners of any age can.
