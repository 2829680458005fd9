"""Photographs a real comment: runs the action on the demo's repository, with the stand-in as GitHub.

Usage, from the project's root: python -m scripts.screenshot docs/comment.png
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import cmarkgfm
from cmarkgfm.cmark import Options
from PIL import Image, ImageChops

from firstbad.cli import demo_project
from tests.support.github_red_run import red_run
from tests.support.github_server import StandIn

PULL_REQUEST = 17
WIDTH, SCALE, MARGIN = 900, 2, 8
QUIET = ("gpu", "quic", "background-networking", "component-update", "sync")
STYLE = f"""
body {{ margin: {MARGIN}px; background: #fff; color: #1f2328; font: 14px/1.5 "Noto Sans", Arial, sans-serif; }}
article {{ border: 1px solid #d1d9e0; border-radius: 6px; overflow: hidden; }}
header {{ padding: 8px 16px; background: #f6f8fa; border-bottom: 1px solid #d1d9e0; color: #59636e; }}
header b {{ color: #1f2328; }}
main {{ padding: 0 16px; }}
h2, h3, h4 {{ margin: 16px 0 10px; line-height: 1.25; }}
p, pre, table, ul, ol, details {{ margin: 10px 0; }}
a {{ color: #0969da; text-decoration: none; }}
code {{ padding: .2em .4em; border-radius: 6px; background: #eff1f3; font: 85% "DejaVu Sans Mono", monospace; }}
pre {{ padding: 12px 16px; border-radius: 6px; background: #f6f8fa; overflow: hidden; line-height: 1.3; }}
pre code {{ padding: 0; background: none; }}
del {{ color: #82071e; background: #ffebe9; text-decoration: none; }}
ins {{ color: #116329; background: #dafbe1; text-decoration: none; }}
table {{ border-collapse: collapse; }}
th, td {{ padding: 5px 13px; border: 1px solid #d1d9e0; }}
ul, ol {{ padding-left: 2em; }}
li:has(> input) {{ list-style: none; }}
li > input {{ margin: 0 .2em .25em -1.4em; vertical-align: middle; }}
"""


def post_comment(folder: Path) -> str:
    for name in ("repository", "workspace"):
        (folder / name).mkdir()
    project = demo_project.build(folder / "repository", "ubuntu-latest")
    with StandIn({"git": folder / "repository", "repository": "demo/shop"}) as hub:
        hub.add_pull(PULL_REQUEST, [project.culprit], author="firstbad-demo")
        env = red_run(hub, project.commits[0], project.commits[-1], folder / "workspace", folder)
        action = [sys.executable, "-m", "firstbad", "action"]
        subprocess.run(action, cwd=folder / "workspace", env=os.environ | env, check=True)
        [comment] = hub.comments.values()
        return comment["body"]


def colour_diff(block: re.Match[str]) -> str:
    removed = re.sub(r"(?m)^-.*", r"<del>\g<0></del>", block[0])
    return re.sub(r"(?m)^\+.*", r"<ins>\g<0></ins>", removed)


def photograph(markdown: str, folder: Path, target: Path) -> None:
    body = cmarkgfm.github_flavored_markdown_to_html(markdown, Options.CMARK_OPT_UNSAFE)  # For <details>.
    body = re.sub(r'(?s)<pre lang="diff">.*?</pre>', colour_diff, body)
    page, shot = folder / "comment.html", folder / "comment.png"
    header = "<header><b>github-actions</b> commented</header>"
    page.write_text(
        f'<!doctype html><meta charset="utf-8"><style>{STYLE}</style><article>{header}<main>{body}</main></article>',
        encoding="utf-8",
    )
    chromium = (
        shutil.which("chromium") or shutil.which("google-chrome") or sys.exit("Install Chromium first.")
    )
    flags = [f"--disable-{feature}" for feature in QUIET]
    flags += ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    flags += [f"--window-size={WIDTH},2000", f"--force-device-scale-factor={SCALE}", "--hide-scrollbars"]
    flags += ["--headless", "--no-first-run", f"--user-data-dir={folder / 'profile'}", f"--screenshot={shot}"]
    subprocess.run([chromium, *flags, page.as_uri()], check=True, capture_output=True)

    picture = Image.open(shot).convert("RGB")
    bottom = ImageChops.invert(picture).getbbox()[3] + MARGIN * SCALE
    picture.crop((0, 0, picture.width, bottom)).save(target, optimize=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        photograph(post_comment(Path(scratch)), Path(scratch), Path(sys.argv[1]))
