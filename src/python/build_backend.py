"""Builds the Python package for pip, as PEP 517 asks. CMake does the work, so nothing need be downloaded first.

WEFT_BUILD_DIR names a build folder to use, so that one which is built already is not built again.
"""

import base64
import hashlib
import io
import os
import re
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
VERSION = re.findall(r"project\(weft VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[0]
METADATA = f"""Metadata-Version: 2.1
Name: weft
Version: {VERSION}
Summary: Runs GPU shaders on the CPU, on NumPy arrays
Requires-Python: >=3.10
Requires-Dist: numpy
""".encode()


def package_files(folder: Path) -> dict[str, bytes]:
    first_time = ["-G", "Ninja", "-DCMAKE_BUILD_TYPE=Release", "-DWEFT_TESTS=OFF"]
    first_time += [
        "-DCMAKE_CXX_FLAGS_RELEASE=-O2 -DNDEBUG",
        "-DCMAKE_UNITY_BUILD=ON",
        "-DCMAKE_UNITY_BUILD_BATCH_SIZE=0",
    ]
    options = ["-DWEFT_PYTHON=ON", f"-DPython3_EXECUTABLE={sys.executable}"]
    options += [] if (folder / "CMakeCache.txt").exists() else first_time
    subprocess.run(["cmake", "-S", str(ROOT), "-B", str(folder), *options], check=True)
    subprocess.run(["cmake", "--build", str(folder), "--target", "weft_python"], check=True)
    package = folder / "python/weft"
    paths = [*package.glob("*.py*"), package / "py.typed", package / f"_native{sysconfig.get_config_var('EXT_SUFFIX')}"]
    return {f"weft/{path.name}": path.read_bytes() for path in sorted(paths)}


def record_line(name: str, contents: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(contents).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(contents)}\n"


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        files = package_files(Path(os.environ.get("WEFT_BUILD_DIR") or scratch).resolve())
    python = f"cp{sys.version_info.major}{sys.version_info.minor}"
    tag = f"{python}-{python}{sys.abiflags}-{sysconfig.get_platform().replace('-', '_')}"
    info = f"weft-{VERSION}.dist-info"
    files[f"{info}/METADATA"] = METADATA
    files[f"{info}/LICENSE"] = (ROOT / "LICENSE").read_bytes()
    files[f"{info}/WHEEL"] = f"Wheel-Version: 1.0\nGenerator: weft\nRoot-Is-Purelib: false\nTag: {tag}\n".encode()
    files[f"{info}/RECORD"] = ("".join(record_line(*file) for file in files.items()) + f"{info}/RECORD,,\n").encode()
    wheel_name = f"weft-{VERSION}-{tag}.whl"
    with zipfile.ZipFile(Path(wheel_directory, wheel_name), "w", zipfile.ZIP_DEFLATED) as wheel:
        for name, contents in files.items():
            wheel.writestr(name, contents)
    return wheel_name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    top = f"weft-{VERSION}"
    with tarfile.open(Path(sdist_directory, f"{top}.tar.gz"), "w:gz") as archive:
        for name in "CMakeLists.txt LICENSE README.md pyproject.toml bench cmake docs examples include src".split():
            archive.add(ROOT / name, f"{top}/{name}")
        entry = tarfile.TarInfo(f"{top}/PKG-INFO")
        entry.size = len(METADATA)
        archive.addfile(entry, io.BytesIO(METADATA))
    return f"{top}.tar.gz"
