"""Imports a minimal Debian as a Docker image, for machines that can reach a mirror but no registry."""

import subprocess
import sys

from tac_plugin.sandbox.debian import RELEASE
from tac_plugin.sandbox.network.indexes import host_apt

if __name__ == "__main__":
    apt = host_apt()
    options = [f'--aptopt={name} "{value}"' for name, value in apt.options.items()]
    sources = [f"deb {url} {RELEASE}{suffix} main" for suffix, url in apt.mirrors.items()]
    command = ["mmdebstrap", "--variant=minbase", "--include=ca-certificates,python3", *options, RELEASE, "-", *sources]
    root = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    subprocess.run(["docker", "import", "-", sys.argv[1]], input=root, check=True)
