"""Why a commit cannot be tested."""
