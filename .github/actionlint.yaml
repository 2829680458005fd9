paths:
  .github/workflows/*.yml:
    ignore:
      # `$/host` is the action in the workflow's own repository, a form that actionlint does not know yet.
      - 'specifying action "\$/host" in invalid format'
