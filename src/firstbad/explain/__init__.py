"""What a confirmed culprit means: guilty hunks, the revert check and the blast radius."""
