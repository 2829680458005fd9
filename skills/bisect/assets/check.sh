#!/bin/sh
# One check, run at the top of a checkout.
# Exit 0: the behaviour is right. 1: the symptom is there. 125: this state cannot be tested.

# Build or start what the check needs, and join the steps with &&. A failure here says nothing about the bug.
prepare() {
    echo "Fill in prepare() in $0" >&2 && false
}

# Succeed when the behaviour is right, for example: [ "$(./price 2 3)" = 6 ]
behaves() {
    echo "Fill in behaves() in $0" >&2 && exit 125
}

prepare || exit 125
behaves || exit 1
