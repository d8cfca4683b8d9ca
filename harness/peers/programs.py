"""Starts the programs that are compared."""
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent


def output_of(command: list[str]) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{command[0]} failed with status {done.returncode}:\n{done.stderr}")
    return done.stdout.strip()


def sql_text(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


class Flink:
    """Compiles the Java jobs into `folder`, against the jars in `prefix`."""

    def __init__(self, prefix: Path, folder: Path) -> None:
        main_jar = next(prefix.glob("lib/python3*/site-packages/pyflink/lib/flink-dist-*.jar"))
        self.version = main_jar.stem.split("-")[-1]
        self.classes = f"{main_jar.parent}/*:{folder}"
        output_of(["javac", "-Xlint:all,-path,-classfile,-processing", "-Werror", "-cp", self.classes,
                   "-d", str(folder), *map(str, HERE.glob("*.java"))])

    def command(self, job: str, *arguments: object) -> list[str]:
        return ["java", "-XX:+UseParallelGC", "-cp", self.classes, job, *map(str, arguments)]
