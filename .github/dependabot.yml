version: 2
updates:
  - package-ecosystem: github-actions # Moves the commits that the workflows and the host action pin.
    directories: [/, /host]
    schedule:
      interval: monthly
    cooldown:
      default-days: 7
