"""The stand-ins for set-up actions, a file for each ecosystem. `catalog` says which action is which."""
