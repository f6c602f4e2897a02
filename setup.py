"""pyproject.toml describes the project. This only keeps out of a wheel what is of use in a checkout alone."""

from setuptools import setup
from setuptools.command.build_py import build_py


class WithoutTestsAndExercises(build_py):
    def find_package_modules(self, package: str, package_dir: str) -> list[tuple[str, str, str]]:
        found = super().find_package_modules(package, package_dir)
        return [
            entry for entry in found if not entry[1].startswith("test_") and entry[1] not in ("exercise", "solution")
        ]


setup(cmdclass={"build_py": WithoutTestsAndExercises})
